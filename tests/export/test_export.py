import json

import pytest
from arro3.io import read_parquet

import mediakin
from tests.support.collections import mediakin_command, topic_rows, write_manifest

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
