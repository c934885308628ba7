"""Store a gateway's jobs, most of them cut off midway, for every later version to take over.

Raise VERSION and run `python -m tests.stored.make_gateway` after changing what a job stores.
Earlier archives never change.
"""

import json
import shutil
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.collections import picture, topic_rows, write_manifest
from tests.support.gateway import Gateway
from tests.support.services import Services, StoreFaults, wait_for_end
from tests.support.waiting import wait_until

VERSION = 2
NAME = "Chosen by its user"
# Topics of 5, 4 and 3, so that rounding cannot change the order of the clusters.
ROWS = [row for row in topic_rows(per_topic=5) if row["id"] not in ("009", "013", "014")]
ILLUSTRATED = ("000", "005", "010")
LABELS = {row["id"]: row["topic"] for row in ROWS if row["id"] not in ("001", "006", "011")}
# The write at which each job is cut off.
CUT_AT = {
    "encoding": "features/text/",
    "addition": "features/text/",
    "classic": "data/encoders/",
    "pages": "pages/read/",
}
# A job's spec would hold the path of an input root.
NO_INPUT_ROOT = {"MEDIAKIN_INPUT_ROOT": None}


def write_inputs(folder):
    rows = [
        row | {"images": [f"{row['id']}.png"] if row["id"] in ILLUSTRATED else []} for row in ROWS
    ]
    write_manifest(folder / "rows" / "items.jsonl", rows)
    for seed, row in enumerate(rows):
        for name in row["images"]:
            picture(row["topic"], seed).resize((64, 64)).save(folder / "rows" / name)
    added = {"id": "new", "text": "Boil the pasta with garlic for dinner."}
    write_manifest(folder / "more" / "items.jsonl", [added])
    (folder / "pages").mkdir()
    for row in ROWS[2:7]:
        page = f"<html><title>{row['topic']}</title><body><p>{row['text']}</p></body></html>"
        (folder / "pages" / f"{row['id']}.html").write_text(page, encoding="utf-8")


def submit(client, inputs, kind, finished=None, preset="default"):
    source, options = {
        "encoding": ("rows/items.jsonl", {"k": 3, "preset": preset}),
        "addition": ("more/items.jsonl", {"add_to": finished}),
        "classic": ("rows/items.jsonl", {"k": 3, "preset": "classic"}),
        "pages": ("pages", {"k": 2, "preset": preset}),
    }[kind]
    return client.submit(inputs / source, **options).id


def finished_job(folder, inputs):
    with Gateway(folder, NO_INPUT_ROOT) as gateway:
        job = gateway.client.wait(submit(gateway.client, inputs, "encoding")).id
        edit = {"kind": "rename", "cluster": 0, "name": NAME}
        gateway.post(f"/api/jobs/{job}/edits", json=edit).raise_for_status()
        gateway.client.classification(job).update_labels(LABELS)
    return job


def interrupted_job(folder, inputs, kind, finished):
    faults = StoreFaults(folder / "faults")
    faults.hold(CUT_AT[kind])
    with Gateway(folder, NO_INPUT_ROOT | faults.env, ["--workers", "1"]) as gateway:
        job = submit(gateway.client, inputs, kind, finished)
        with killed_when_held(gateway, faults, job):
            gateway.kill()
    return job


def interrupted_training(folder, finished):
    """With a broker, since without one the spec holds the path of the store."""
    with Services(folder) as services, services.worker("classifier") as worker:
        services.faults.hold("classifier/predicted/")
        job = services.gateway.client.classification(finished).train().id
        with killed_when_held(services.gateway, services.faults, job):
            services.gateway.kill()
            worker.kill()
    return job


@contextmanager
def killed_when_held(gateway, faults, job):
    """Enters once the job hangs at its write, and sees to it that the write never happens."""
    held = faults.next_held()
    wait_until(lambda: gateway.client.status(job).state == "running")
    children = psutil.Process(gateway.process.pid).children(recursive=True)
    yield
    wait_for_end([held, *children])


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        kept = scratch / "kept"
        write_inputs(inputs := kept / "inputs")
        jobs = {"finished": (finished := finished_job(scratch / "finished", inputs))}
        # A store for each, since a gateway would finish the jobs that it finds. They merge plainly.
        for kind in (*CUT_AT, "training"):
            folder = scratch / kind
            shutil.copytree(scratch / "finished" / "store", folder / "store")
            if kind == "training":
                jobs[kind] = interrupted_training(folder, finished)
            else:
                jobs[kind] = interrupted_job(folder, inputs, kind, finished)
            shutil.copytree(folder / "store", kept / "store", dirs_exist_ok=True)
        (kept / "jobs.json").write_text(json.dumps(jobs), encoding="utf-8")

        target = Path(__file__).with_name(f"gateway-{VERSION}.zip")
        with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for path in sorted(filter(Path.is_file, kept.rglob("*"))):
                archive.write(path, path.relative_to(kept))


if __name__ == "__main__":
    main()
