import shutil

import numpy as np
import pytest

import mediakin
from mediakin.methods.consensus.partition import NestedPartition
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


def test_a_rename_scores_no_object_and_leaves_the_memberships_alone(result, monkeypatch):
    before = result.store.version("memberships.npy"), result.labels
    monkeypatch.setattr(NestedPartition, "scores", None)

    result = result.rename(1, "=Mine")

    assert result.store.version("memberships.npy") == before[0]
    assert [row.name == "=Mine" for row in result.assignments] == (before[1] == 1).tolist()
    assert "=Mine" in (result.store.folder / "report.html").read_text(encoding="utf-8")


def test_edits_made_one_by_one_give_the_files_that_their_replay_gives(result):
    result = result.split(0).rename(1, "Mine").move(result.ids[:3], "Moved").merge([2, 0])
    shown = ("assignments.csv", "clusters.json", "memberships.npy", "run.json", "report.html")
    one_by_one = [result.store.read(name) for name in shown]

    result.take_level(result.info.level)

    assert [result.store.read(name) for name in shown] == one_by_one


def test_edits_rewrite_every_file_survive_a_refit_and_can_be_undone(base, result, tmp_path):
    folder = result.store.folder
    cooking, football = cluster_of(result, "cooking"), cluster_of(result, "football")
    astronomy = cluster_of(result, "astronomy")
    result = result.merge([cooking, football]).rename(cooking, "=Earthly <things>")
    assert mediakin_command("edit", folder, "move", "033", "--to-new", "Odd").returncode == 0

    result = mediakin.add(folder, write_manifest(tmp_path / "later.jsonl", LATER), refit=True)

    names = names_by_topic(result)
    assert names["cooking"] == names["football"] == {"=Earthly <things>"}
    assert names["astronomy"] == {"Odd", *(c.name for c in result.clusters if c.id == astronomy)}
    assert [cluster.size for cluster in result.clusters if cluster.name == "Odd"] == [1]
    columns = result.memberships.argmax(axis=1)
    assert [result.clusters[column].id for column in columns] == list(result.labels)
    assert "Earthly" in (folder / "report.html").read_text(encoding="utf-8")
    assert names_by_topic(result.undo().undo().undo().undo()) == names_by_topic(base)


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


def test_an_edit_at_another_level_is_undone_only_by_its_id(result):
    shown, finest = result.info.level, len(result.hierarchy) - 1
    finer = result.take_level(finest).rename(result.hierarchy[finest][0].id, "Finer").entry
    result.take_level(shown).rename(0, "Shown")
    with pytest.raises(mediakin.MediakinError, match="nothing to undo"):
        result.undo().undo()

    assert result.undo(finer.id).entry.description.endswith(f"'Finer' on level {finest}")
    assert "Finer" not in {cluster.name for cluster in result.take_level(finest).clusters}


def test_an_undo_takes_back_its_own_entry_says_so_and_can_be_redone(base, result):
    folder = result.store.folder
    ours = result.rename(0, "Ours").entry
    mediakin.load(folder).rename(1, "Theirs")

    ran = mediakin_command("edit", folder, "undo", ours.id)

    assert f"Undone: Rename {base.clusters[0].name!r} to 'Ours' (entry 1)" in ran.stdout
    assert [it.name for it in mediakin.load(folder).clusters[:2]] == [
        base.clusters[0].name,
        "Theirs",
    ]
    assert "'Ours' (undone)" in mediakin_command("edit", folder, "history").stdout
    with pytest.raises(mediakin.MediakinError, match="undone already"):
        result.undo(ours.id)
    assert [cluster.name for cluster in result.redo().clusters[:2]] == ["Ours", "Theirs"]


def test_the_command_prints_its_entry_and_only_the_clusters_that_changed(base, result):
    def edit(*arguments):
        ran = mediakin_command("edit", result.store.folder, *arguments)
        entry, *lines = ran.stdout.splitlines()
        return entry, [line.split(maxsplit=2) for line in lines]

    entry, clusters = edit("rename", 1, "Mine")
    assert entry == f"Done: Rename {base.clusters[1].name!r} to 'Mine' (entry 1)"
    assert clusters == [["1", "15", "Mine"]]

    _, clusters = edit("move", base.clusters[1].exemplars[0], "--to-new", "Odd")
    new_id = str(base.info.next_cluster_id)
    assert clusters == [["1", "14", "Mine"], [new_id, "1", "Odd"]]


def test_an_undo_after_labelling_takes_back_the_label_and_no_edit(result):
    result.rename(0, "Mine").classification.update_labels({"001": "old", "002": "kept"})
    result.classification.update_labels({"001": "new", "002": None})

    undone = result.undo()

    assert undone.entry.description == "Label 1 object 'new' and remove 1 label"
    assert undone.classification.labels == {"001": "old", "002": "kept"}
    assert undone.clusters[0].name == "Mine"
    assert undone.redo().classification.labels == {"001": "new"}


def test_a_split_keeps_a_typed_name_on_the_part_with_the_id(result):
    cooking = cluster_of(result, "cooking")
    result = result.rename(cooking, "Mine").merge([cooking, cluster_of(result, "football")])
    assert {it.id: it.name for it in result.split(cooking).clusters}[cooking] == "Mine"


@pytest.mark.parametrize("k", [1, 2, 7])
def test_a_refit_keeps_the_typed_names_of_every_level(result, k):
    typed = set()
    for level in range(len(result.hierarchy)):
        for cluster in result.take_level(level).clusters:
            typed.add(
                result.rename(cluster.id, f"Mine {cluster.id}").entry.description.split("'")[-2]
            )

    result = mediakin.add(result.store.folder, refit=True, k=k, seed=5, workers=1)

    levels = (result.take_level(level).clusters for level in range(len(result.hierarchy)))
    shown = [name for level in levels for it in level for name in it.name.split(" + ")]
    assert sorted(name for name in shown if name in typed) == sorted(typed)


def test_a_refit_makes_the_automatic_names_afresh_also_of_a_split(result, tmp_path):
    cooking, football = cluster_of(result, "cooking"), cluster_of(result, "football")
    result = result.merge([cooking, football]).split(cooking)
    before = {cluster.id for cluster in result.clusters}
    word = {"cooking": "Zucchini", "football": "Offside", "astronomy": "Quasar"}
    rows = [row | {"text": f"{word[row['topic']]}. {row['text']}"} for row in FITTED]

    result = mediakin.add(
        result.store.folder, write_manifest(tmp_path / "b.jsonl", rows), workers=1
    )
    result = mediakin.add(result.store.folder, refit=True, workers=1)

    assert {cluster.id for cluster in result.clusters} == before
    for topic, [name] in names_by_topic(result).items():
        assert word[topic] in name


def test_undoing_a_refit_takes_back_the_names_that_it_gave_a_split(result, tmp_path):
    result = result.merge([0, 1]).split(0)
    last = TOPIC[result.clusters[-1].exemplars[0]]
    rows = [
        row | {"id": f"new {row['id']}", "text": f"Zucchini. {row['text']}"}
        for row in ROWS
        if row["topic"] == last
    ]
    manifest = write_manifest(tmp_path / "b.jsonl", rows)
    result = mediakin.add(result.store.folder, manifest, refit=True, workers=1)
    assert "zucchini" in str(result.clusters[-1].terms).lower()
    assert "zucchini" not in str(result.undo().clusters).lower()


@pytest.mark.parametrize("asked", [{"k": 2}, {"k": None, "categories": ["Cooking"]}])
def test_undoing_a_refit_that_chose_the_level_shows_the_edited_level_again(result, asked):
    finest = len(result.hierarchy) - 1
    assert finest != result.info.level
    edited = result.take_level(finest).rename(result.hierarchy[finest][0].id, "Mine").clusters
    refitted = mediakin.add(result, refit=True, workers=1, **asked).clusters

    assert result.undo().clusters == edited
    assert result.redo().clusters == refitted
    assert result.undo().undo().entry.kind == "rename"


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
        (lambda result: result.undo(), "nothing to undo"),
        (lambda result: result.redo(1), "no entry 1"),
        (lambda result: result.classification.update_labels({"001": "  "}), "blank"),
    ],
)
def test_an_edit_that_cannot_be_made_changes_nothing(base, result, ask, named):
    with pytest.raises(mediakin.MediakinError, match=named):
        ask(result)
    assert mediakin.load(result.store.folder).clusters == base.clusters
    np.testing.assert_array_equal(mediakin.load(result.store.folder).memberships, base.memberships)
    assert not (result.store.folder / "user").exists()
