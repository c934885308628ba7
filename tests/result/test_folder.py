import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mediakin import MediakinError
from mediakin.result.folder import OutputFolder
from mediakin.result.records import FORMAT
from tests.support.waiting import wait_until


def write_result(folder, mark):
    (folder / "data").mkdir(parents=True)
    (folder / "data" / mark).write_text(mark)
    (folder / "assignments.csv").write_text(mark)
    (folder / "run.json").write_text(json.dumps({"format": FORMAT, "mark": mark}))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_text() for path in files}


def publish(out, mark):
    folder = OutputFolder(out)
    with folder.claimed():
        write_result(folder.workspace / "result", mark)
        folder.publish(folder.workspace / "result")


@pytest.mark.parametrize("name", ["thesis.docx", "run.json", "report.html"])
def test_a_folder_that_is_not_a_result_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(MediakinError, match="not a mediakin result"):
        publish(tmp_path, "new")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_new_result_replaces_the_old_but_not_the_users_files(tmp_path):
    publish(tmp_path / "out", "old")
    (tmp_path / "out" / "notes.txt").write_text("mine")
    publish(tmp_path / "out", "new")

    write_result(tmp_path / "expected", "new")
    assert contents(tmp_path / "out") == contents(tmp_path / "expected") | {
        Path("notes.txt"): "mine"
    }


def test_a_second_writer_says_that_it_waits_and_then_has_its_turn(tmp_path, caplog):
    with ThreadPoolExecutor() as threads:
        with OutputFolder(tmp_path).claimed():
            second = threads.submit(publish, tmp_path, "new")
            wait_until(lambda: "Waiting for another mediakin" in caplog.text)
            assert contents(tmp_path).keys() == {Path(".mediakin-unfinished/lock")}
        second.result()
    assert (tmp_path / "assignments.csv").read_text() == "new"


@pytest.mark.parametrize("moves", [0, 1, 2])
def test_a_publication_that_is_cut_short_is_completed_by_the_next_reader(
    tmp_path, monkeypatch, moves
):
    publish(tmp_path / "out", "old")
    allowed, replace = iter(range(moves)), Path.replace

    def replace_until_killed(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_until_killed)
        with pytest.raises(KeyboardInterrupt):
            publish(tmp_path / "out", "new")
    OutputFolder(tmp_path / "out").recover()

    write_result(tmp_path / "expected", "new")
    assert contents(tmp_path / "out") == contents(tmp_path / "expected")
