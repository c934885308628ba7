"""Results that are kept in use, with their jobs run in the test's own process for speed."""

import pytest

from mediakin.pipeline.plan import plan
from mediakin.pipeline.task import run_unit


def run_here(job, workers=1, on_progress=None):
    while ready := plan(job.receipts(), training=bool(job.spec.training)).ready:
        for unit in ready:
            run_unit(job.store, unit)


@pytest.fixture(scope="module")
def in_process():
    with pytest.MonkeyPatch.context() as patch:
        for module in ("pipeline.local", "api.result"):
            patch.setattr(f"mediakin.{module}.execute", run_here)
        yield


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def holding(content, contents):
    return [name for name, whole in contents.items() if content in whole]


def write_texts(folder, rows):
    folder.mkdir(parents=True, exist_ok=True)
    for row in rows:
        (folder / f"{row['id']}.txt").write_text(row["text"], encoding="utf-8")
    return folder
