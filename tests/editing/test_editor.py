import shutil

import numpy as np
import pytest

import mediakin
from mediakin.editing.edits import EDITS, Entry, Rename, read_edits
from mediakin.result.folder import OutputFolder
from tests.support.collections import mediakin_command, topic_rows, write_manifest

ROWS = topic_rows(per_topic=16)
FITTED, LATER = [row for row in ROWS if int(row["id"]) % 16], ROWS[::16]
TOPIC = {row["id"]: row["topic"] for row in ROWS}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    return mediakin.run(
        write_manifest(folder / "rows.jsonl", FITTED), folder / "out", k=3, workers=1
    )


@pytest.fixture
def result(base, tmp_path):
    return mediakin.load(shutil.copytree(base.store.folder, tmp_path / "out"))


def names_by_topic(result):
    return {
        topic: {row.name for row in result.assignments if TOPIC[row.id] == topic}
        for topic in set(TOPIC.values())
    }


def cluster_of(result, topic):
    return next(row.cluster for row in result.assignments if TOPIC[row.id] == topic)


def test_edits_rewrite_every_file_survive_a_refit_and_can_be_undone(base, result, tmp_path):
    folder = result.store.folder
    cooking, football = cluster_of(result, "cooking"), cluster_of(result, "football")
    result = result.merge([cooking, football]).rename(cooking, "=Earthly <things>")
    assert mediakin_command("edit", folder, "move", "033", "--to-new", "Odd").returncode == 0

    result = mediakin.add(folder, write_manifest(tmp_path / "later.jsonl", LATER), refit=True)

    names = names_by_topic(result)
    assert names["cooking"] == names["football"] == {"=Earthly <things>"}
    assert names["astronomy"] == {"Odd", *names_by_topic(base)["astronomy"]}
    assert [cluster.size for cluster in result.clusters if cluster.name == "Odd"] == [1]
    columns = result.memberships.argmax(axis=1)
    assert [result.clusters[column].id for column in columns] == list(result.labels)
    assert "Earthly" in (folder / "report.html").read_text(encoding="utf-8")
    assert names_by_topic(result.undo().undo().undo()) == names_by_topic(base)


def test_a_split_finds_the_topics_that_were_merged(result):
    cooking, football = cluster_of(result, "cooking"), cluster_of(result, "football")
    result = result.merge([cooking, football]).split(cooking)

    names = names_by_topic(result)
    assert [len(each) for each in names.values()] == [1, 1, 1]
    assert len(set.union(*names.values())) == 3
    assert football not in result.labels
    with pytest.raises(mediakin.MediakinError, match="--overwrite"):
        mediakin.run(result.info.sources, result.store.folder)


def test_tables_that_were_sorted_and_saved_in_a_spreadsheet_change_nothing(base, result):
    for name in ("assignments.csv", "skipped.csv"):
        table = result.store.folder / name
        header, *rows = table.read_text(encoding="utf-8").replace(",", ";").splitlines()
        table.write_text("\n".join([header, *reversed(rows)]), encoding="utf-8-sig")
    assert (result.assignments, result.skipped) == (base.assignments, [])


def test_the_result_that_was_edited_does_not_mix_old_files_with_new(result):
    assert len(result.clusters) == 3
    result.merge([0, 1])
    assert len(result.clusters) == result.memberships.shape[1] == 2


def test_edits_that_were_undone_do_not_stand_in_the_way_of_a_run(result):
    result.rename(0, "Mine").undo()
    assert OutputFolder(result.store.folder).refuse_to_discard() is None


def test_an_edit_is_not_undone_from_another_level(result):
    finer = Entry(1, Rename(7, "Finer"))
    result.store.write_json(EDITS, [Entry(0, Rename(0, "Shown")), finer])
    with pytest.raises(mediakin.MediakinError, match="no edit"):
        result.undo().undo()
    assert read_edits(result.store) == [finer]


def test_a_damaged_file_is_named_in_one_line(result):
    (result.store.folder / "hierarchy.json").write_text("[[")
    ran = mediakin_command("level", result.store.folder)
    [line] = ran.stderr.splitlines()
    assert ran.returncode == 1
    assert "hierarchy.json is damaged" in line


@pytest.mark.parametrize(
    ("ask", "named"),
    [
        (lambda result: result.rename(99, "Name"), "no cluster 99"),
        (lambda result: result.rename(0, " "), "blank"),
        (lambda result: result.rename(0, "x" * 201), "200 characters"),
        (lambda result: result.rename(0, result.clusters[1].name.upper()), "already"),
        (lambda result: result.merge([0, 0]), "two clusters"),
        (lambda result: result.split(0, 19), "too few"),
        (lambda result: result.move(["nobody"], 0), "'nobody'"),
        (lambda result: result.undo(), "no edit"),
    ],
)
def test_an_edit_that_cannot_be_made_changes_nothing(base, result, ask, named):
    with pytest.raises(mediakin.MediakinError, match=named):
        ask(result)
    assert mediakin.load(result.store.folder).clusters == base.clusters
    np.testing.assert_array_equal(mediakin.load(result.store.folder).memberships, base.memberships)
    assert not (result.store.folder / "user").exists()
