"""On Windows, a file that a program has open cannot be replaced."""

import zipfile
from pathlib import Path

import pytest

import mediakin
from mediakin.result.folder import OutputFolder
from mediakin.result.revising import revising
from mediakin.storage.drafts import whole_file
from mediakin.storage.store import Store
from tests.result.test_folder import contents, publish
from tests.support.windows import open_in_excel


def test_edits_go_on_beside_an_open_table_which_catches_up_once_it_is_closed(tmp_path, caplog):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "format-2.zip") as archive:
        archive.extractall(tmp_path)
    folder = next(tmp_path.rglob("report.html")).parent
    table = folder / "assignments.csv"
    before, cluster = table.read_bytes(), mediakin.load(folder).clusters[0].id

    with open_in_excel(table):
        mediakin.load(folder).rename(cluster, "First try")
        mediakin.load(folder).rename(cluster, "Second try")
        assert mediakin.load(folder).clusters[0].name == "Second try"
        assert table.read_bytes() == before
        assert f"{table} is open in another program" in caplog.text

    mediakin.load(folder)
    assert b"Second try" in table.read_bytes()
    assert not (folder / ".mediakin-unfinished").exists()


def test_a_new_result_comes_in_beside_an_open_table(tmp_path):
    publish(tmp_path / "expected", "new")
    publish(out := tmp_path / "out", "old")
    with open_in_excel(out / "assignments.csv"):
        publish(out, "new")
        assert (out / "data" / "new").exists()
    OutputFolder(out).recover()
    assert contents(out) == contents(tmp_path / "expected")


def test_a_change_to_any_other_open_file_is_refused_whole(tmp_path):
    publish(tmp_path, "old")
    before = contents(tmp_path)

    def revise():
        with revising(Store(tmp_path)) as revised:
            revised.write("assignments.csv", b"new")
            revised.write("data/old", b"new")

    with open_in_excel(tmp_path / "data" / "old"):
        for change in (revise, lambda: publish(tmp_path, "new")):
            with pytest.raises(mediakin.MediakinError, match=r"old is open .* Nothing has changed"):
                change()
            OutputFolder(tmp_path).recover()
            assert contents(tmp_path).items() >= before.items()


def test_an_open_file_that_was_named_for_output_is_named_in_the_error(tmp_path):
    (out := tmp_path / "placed.csv").write_text("old")
    refusal = pytest.raises(mediakin.MediakinError, match=r"placed\.csv is open in another program")
    with open_in_excel(out), refusal, whole_file(out) as file:
        file.write(b"new")
    assert contents(tmp_path) == {Path("placed.csv"): "old"}
