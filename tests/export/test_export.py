import json
import shutil
from pathlib import Path

import pytest
from arro3.io import read_parquet

import mediakin
from mediakin.classification.stored import PREDICTIONS
from mediakin.storage.drafts import whole_folder
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.gateway import startup_environment

AWKWARD_IDS = ["../../up", "=SUM(A1)", "CON", "Same", "same", "https://example.org/a?b"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    rows = topic_rows(folder, per_topic=4)
    for row, awkward in zip(rows[2:], AWKWARD_IDS, strict=False):
        row["id"] = awkward
    write_manifest(folder / "objects.jsonl", rows)
    return folder


@pytest.fixture(scope="module")
def result(source, tmp_path_factory):
    made = mediakin.run(source, tmp_path_factory.mktemp("result"), k=3, workers=1)
    (source / "001.png").write_bytes(b"another file now")
    return made.rename(made.assignments[0].cluster, "Food/drink: *")


def test_tables_hold_the_edited_assignments_with_their_types(result, tmp_path):
    result.export(tmp_path / "rows.jsonl")
    assert mediakin_command("export", result.store.folder, tmp_path / "a.parquet").returncode == 0

    rows = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_bytes().splitlines()]
    assert [(row["id"], row["cluster"], row["name"], row["confidence"]) for row in rows] == [
        (row.id, row.cluster, row.name, row.confidence) for row in result.assignments
    ]
    assert [rows[0][key] for key in ("id", "name", "topic")] == ["000", "Food/drink: *", "cooking"]
    table = read_parquet(tmp_path / "a.parquet").read_all()
    assert {name: table[name].to_pylist() for name in table.column_names} == {
        name: [row[name] for row in rows] for name in rows[0]
    }


@pytest.mark.parametrize("links", [False, True])
def test_a_folder_per_cluster_holds_every_object_and_nothing_escapes(
    source, result, tmp_path, links
):
    exported = result.export(tmp_path / "a" / "sorted", links=links)

    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.parent.parent for path in files} == {tmp_path / "a" / "sorted"}
    assert len({str(path).casefold() for path in files}) == exported.files == 24
    [food] = tmp_path.glob("a/sorted/*Food_drink*")
    assert (food / "000.png").read_bytes() == (source / "000.png").read_bytes()
    assert (food / "000.png").is_symlink() == links
    assert (food / "000.txt").read_text().startswith("Simmer the tomato sauce")
    assert (food / "001.preview.jpg").exists()
    assert exported.previews == 1


def test_a_format_that_does_not_exist_does_not_become_a_folder(result, tmp_path):
    with pytest.raises(mediakin.MediakinError, match=r"no export as \.xlsx"):
        result.export(tmp_path / "clusters.xlsx")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["assignments.csv", "data"])
def test_an_export_overwrites_nothing(result, name):
    with pytest.raises(mediakin.MediakinError, match="Name a new"):
        result.export(result.store.folder / name)


# Dies at the given call of one of the given functions, with no chance to tidy up.
_DIE = """
import itertools, os, shutil
_calls = itertools.count(1)

def _dying(function):
    def call(*args, **kwargs):
        if next(_calls) == {call}:
            os._exit(9)
        return function(*args, **kwargs)
    return call

for module, name in {functions}:
    setattr(module, name, _dying(getattr(module, name)))
"""
WRITING = '[(shutil, "copyfileobj"), (os, "symlink")]'
RENAMING = '[(os, "rename"), (os, "replace")]'


def kill_at(call, functions, scratch, *arguments):
    env = startup_environment(scratch, _DIE.format(call=call, functions=functions))
    assert mediakin_command(*arguments, env=env).returncode == 9


@pytest.mark.parametrize(
    ("exists", "flags", "call", "functions"),
    [
        (False, [], 12, WRITING),
        (True, ["--links"], 12, WRITING),
        (True, [], 3, RENAMING),
    ],
    ids=["new", "empty", "last-steps"],
)
def test_a_killed_export_leaves_nothing_and_can_be_repeated(
    result, tmp_path, exists, flags, call, functions
):
    out = tmp_path / "exports" / "sorted"
    if exists:
        out.mkdir(parents=True)
    kill_at(call, functions, tmp_path, "export", result.store.folder, out, *flags)
    assert not list(out.glob("*"))

    assert result.export(out, links=bool(flags)).files == len(list(out.glob("*/*"))) == 24
    assert (list(out.parent.iterdir()), len(list(out.iterdir()))) == ([out], 3)


def test_an_empty_folder_stays_the_same_folder(result, tmp_path, monkeypatch):
    (tmp_path / "private").mkdir(mode=0o700)
    before = (tmp_path / "private").stat()
    monkeypatch.chdir(tmp_path / "private")
    result.export(".")
    assert len(list(Path().glob("*/*"))) == 24
    assert (tmp_path / "private").stat()[:2] == before[:2]


def test_a_mount_point_says_that_it_is_incomplete_until_it_is_filled(result, tmp_path, monkeypatch):
    def move_one(entry, target):
        entry.rename(target)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "is_mount", lambda _: True)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", move_one)
        with pytest.raises(KeyboardInterrupt):
            result.export(tmp_path)
    assert (tmp_path / "INCOMPLETE EXPORT.txt").exists()

    result.export(tmp_path)
    assert (len(list(tmp_path.iterdir())), len(list(tmp_path.glob("*/*")))) == (3, 24)


def test_a_second_export_to_one_place_is_refused_while_the_first_runs(result, tmp_path):
    with whole_folder(tmp_path / "sorted") as draft:
        (draft / "first").mkdir()
        with pytest.raises(mediakin.MediakinError, match="Another mediakin"):
            result.export(tmp_path / "sorted")
    assert [path.name for path in tmp_path.rglob("*")] == ["sorted", "first"]


def test_a_killed_table_export_leaves_no_table(result, tmp_path):
    out = tmp_path / "exports" / "rows.csv"
    kill_at(1, RENAMING, tmp_path, "export", result.store.folder, out)
    assert not list(out.parent.glob("[!.]*"))
    result.export(out)
    assert list(out.parent.iterdir()) == [out]


def test_killed_predictions_leave_the_earlier_ones(result, tmp_path):
    copy = shutil.copytree(result.store.folder, tmp_path / "copy")
    labels = {row.id: str(row.cluster) for row in result.assignments[1:]}
    earlier = mediakin.load(copy).classify(labels, workers=1).store.read(PREDICTIONS)
    (out := tmp_path / "predicted.csv").write_bytes(earlier)
    kill_at(1, WRITING, tmp_path, "classify", copy, "--out", out, "--workers", "1")
    assert out.read_bytes() == earlier
