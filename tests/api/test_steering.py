import json
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest
from click.testing import CliRunner

import mediakin
from mediakin.errors import MediakinError
from mediakin.options import Category, Options, checked_options
from mediakin.result.folder import OutputFolder
from mediakin_services.cli.main import cli
from tests.support.collections import read_rows, topic_rows, write_manifest
from tests.support.in_use import files, holding, in_process  # noqa: F401

ROWS = topic_rows(per_topic=16)
TOPICS = np.array([row["topic"] for row in ROWS])
FOOD, SPORT, ABSENT = "Food & drink", "Sport", "Mortgages"
CATEGORIES = [f"{FOOD}: recipes and cooking", f"{SPORT}: football matches", ABSENT]
MORE = [{"id": "new", "text": "The striker scored a late goal."}]

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return write_manifest(tmp_path_factory.mktemp("steering") / "rows.jsonl", ROWS)


@pytest.fixture(scope="module")
def steered(manifest):
    return mediakin.run(manifest, categories=CATEGORIES)


def names(result):
    return np.array([it.name for it in result.assignments])


def sizes(result):
    return {it.name: it.size for it in result.clusters if it.is_category}


def ids_by_name(result):
    return {it.name: it.id for it in result.clusters}


def exported(result, path):
    result.export(path)
    return {row["id"]: row for row in read_rows(path)}


def command(*arguments):
    outcome = CliRunner().invoke(cli, list(map(str, arguments)))
    assert outcome.exit_code == 0, outcome.output
    return outcome.output


def test_names_become_clusters_and_the_rest_is_found(steered, tmp_path):
    assert sizes(steered) == {FOOD: 16, SPORT: 16, ABSENT: 0}
    assert set(TOPICS[names(steered) == FOOD]) == {"cooking"}
    assert set(TOPICS[names(steered) == SPORT]) == {"football"}
    assert steered.info.notes[0].startswith(f"Nothing matches '{ABSENT}'")
    assert steered.memberships.shape == (48, len(steered.clusters))
    assert steered.predict(MORE)[0].name == SPORT
    rows = exported(steered, tmp_path / "all.csv")
    assert [rows["000"][it] for it in ("label", "label_source")] == [FOOD, "predicted"]
    assert [rows["040"][it] for it in ("label", "label_source")] == ["", ""]


def test_categories_last_through_additions_edits_and_removals(steered, tmp_path):
    ids = ids_by_name(steered)
    result = mediakin.add(steered.save(tmp_path / "out"), MORE).move(["040"], ids[FOOD])
    assert sizes(result.remove(["000", "001"])) == {FOOD: 15, SPORT: 17, ABSENT: 0}
    result = result.split(ids[SPORT])
    assert sizes(result).keys() == {FOOD, SPORT, ABSENT}
    result = mediakin.add(result.undo().move(["041"], ids[ABSENT]), refit=True)
    assert {name: ids_by_name(result)[name] for name in sizes(result)}.items() <= ids.items()
    assert names(result)[result.ids.index("041")] == ABSENT
    assert not any("Nothing matches" in note for note in result.info.notes)
    changes = result.info.additions[-1].changes
    assert not any(ids[ABSENT] in it.before | it.after for it in changes)


def test_one_name_may_describe_the_whole_collection():
    assert sizes(mediakin.run(ROWS[:16], categories=["Cooking"])) == {"Cooking": 16}


def test_a_merge_holds_its_objects_when_a_refit_cuts_them_otherwise(manifest):
    result = mediakin.run(manifest, k=3)
    result = mediakin.add(result.merge(result.labels[[0, 16]]), refit=True, k=6)
    assert len(set(result.labels[:32])) == 1
    assert result.labels[0] not in result.labels[32:]


def test_changing_the_categories_keeps_the_space_and_can_be_undone(manifest, steered, tmp_path):
    plain = mediakin.run(manifest, tmp_path / "out", k=3)
    plain = plain.rename(plain.labels[0], "Mine").move(["047"], plain.labels[16])
    listed = tmp_path / "categories.txt"
    listed.write_bytes("Cooking\r\n\r\nFootball\r\nSpace: stars, planets\r\n".encode("utf-16"))
    command("add", tmp_path / "out", "--refit", "--categories", listed, "--only-categories")
    result = mediakin.load(plain)
    assert set(result.info.seconds) == {"separator.list_sources", "combiner.combine"}
    assert len(result.clusters) == 3
    assert names(result)[[0, 16, 32, 47]].tolist() == ["Cooking", "Football", "Space", "Football"]
    assert result.search("a comet", where="name = Space")[0].id in result.ids[32:]
    refit = next(it for it in result.history if it.kind == "addition")
    assert names(result.undo(refit.id))[0] == "Mine"
    result.redo(refit.id)
    assert "The last refit" in command("add", tmp_path / "out", "--refit", "--no-categories")
    assert not sizes(mediakin.load(plain))


def test_pictures_go_by_name_and_what_cannot_says_why(tmp_path):
    rows = [{"id": it["id"], "images": it["images"]} for it in topic_rows(tmp_path, per_topic=3)]
    manifest = write_manifest(tmp_path / "pictures.jsonl", rows)
    wanted = {"Dots": "red circles", "Lines": "white stripes on green", "Night sky": "stars"}
    result = mediakin.run(manifest, categories=wanted, only_categories=True)
    assert names(result).tolist() == np.repeat([*wanted], 3).tolist()
    with pytest.raises(MediakinError, match=r"this encoder's pictures.*--labels.*default preset"):
        mediakin.run(manifest, preset="fast", categories=wanted)
    with pytest.raises(MediakinError, match=r"your own vectors.*--weight text=1"):
        mediakin.run(ROWS[:4], embeddings=np.eye(4), categories=wanted)


def test_a_label_column_gives_examples_and_serves_classify_and_evaluate(tmp_path):
    # `description` would be read as text, were it not named.
    rows = [
        row | {"description": row["topic"].upper() * (at % 16 < 3)} for at, row in enumerate(ROWS)
    ]
    manifest, out = write_manifest(tmp_path / "rows.jsonl", rows), tmp_path / "out"
    for _ in range(2):  # labels that a run was given do not bar the next
        command(
            "run", manifest, "--out", out, "--label-column", "description", "--category", "Cooking"
        )
    result = mediakin.load(out)
    assert sizes(result) == {"Cooking": 16, "FOOTBALL": 16, "ASTRONOMY": 16}
    assert next(result.collection.objects()).text == ROWS[0]["text"]
    assert json.loads(command("evaluate", out, "--label-column", "topic", "--json"))["ari"] == 1
    command("classify", out, "--label-column", "topic")
    assert len(result.classification.labels) == 48
    with pytest.raises(MediakinError, match="holds added objects, edits or labels"):
        mediakin.run(manifest, out)
    with pytest.raises(MediakinError, match=r"column 'kind'.*topic"):
        result.evaluate(label_column="kind")


def test_stored_labels_steer_a_refit_and_one_export_tells_all(manifest, tmp_path):
    result = mediakin.run(manifest, tmp_path / "out", k=3)
    labels = {row["id"]: row["topic"] for row in ROWS[::2]} | {"000": "astronomy"}
    result.classify(labels)
    result = mediakin.add(result, MORE)
    assert not sizes(result)
    rows = exported(result, tmp_path / "all.csv")
    columns = ("label", "label_source", "label_suspected", "label_suggested")
    assert [[rows[name][it] for it in columns] for name in ("000", "001", "002", "new")] == [
        ["astronomy", "given", "true", "cooking"],
        ["cooking", "predicted", "false", ""],
        ["cooking", "given", "false", ""],
        ["football", "predicted", "false", ""],
    ]
    result = mediakin.add(result, refit=True)
    assert sizes(result) == {"astronomy": 17, "football": 17, "cooking": 15}


def test_corrections_teach_at_a_refit_and_each_step_can_be_undone(tmp_path):
    """The user wants the third group, which lies near the first, with the second."""
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [80, 80, 30])
    centres = np.eye(3, 16) + np.outer([0, 0, 1.2], np.eye(16)[0])
    vectors = centres[groups] + 0.12 * rng.normal(size=(190, 16))
    rows = [{"id": f"<{at}>"} for at in range(190)]
    result = mediakin.run(rows, tmp_path / "out", embeddings=vectors, k=2)
    first, second = result.labels[[0, 80]]
    assert set(result.labels[160:]) == {first}
    moved = result.move(result.ids[160:166], second)
    edited = moved.labels
    assert set(edited[166:]) == {first}

    printed = command("add", tmp_path / "out", "--refit")
    taught = mediakin.load(result)
    followed = np.flatnonzero(taught.labels != edited)
    assert len(followed) >= 20
    assert followed.min() == 166
    assert f"drew {len(followed)} objects along. To take that back, undo entry 2." in printed
    (drawn,) = taught.info.additions[-1].drawn
    assert (drawn.source, drawn.target) == (first, second)
    assert drawn.ids == tuple(taught.ids[row] for row in followed)
    assert [it.kind for it in taught.history] == ["move", "teaching", "addition"]
    assert taught.predict([{"id": "like"}], embeddings=centres[2:])[0].cluster == second

    assert np.array_equal(taught.undo().labels, edited)
    assert [it.undone for it in taught.history] == [False, True, True]
    OutputFolder(Path(taught.undo())).refuse_to_discard()
    assert set(taught.redo().redo().labels[followed]) == {second}
    taught = taught.undo(2)
    assert np.array_equal(taught.labels, edited)
    assert np.array_equal(taught.undo(3).redo(3).labels, edited)
    assert set(taught.redo().labels[followed]) == {second}
    assert set(taught.undo(1).labels[160:]) == {first}
    left = taught.redo(1).remove(["<166>"])
    assert set(left.labels[followed[1:] - 1]) == {second}
    assert not holding(b"<166>", files(tmp_path / "out"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"categories": ["Shoes", "shoes: boots"]}, "given twice"),
        ({"categories": {"Books: fiction": "novels"}}, "has a colon"),
        ({"categories": Path("categories.txt")}, "not a file"),
        ({"categories": [": boots"]}, "needs a name"),
        ({"categories": ["a" * 201]}, "too long"),
        ({"categories": list(map(str, range(501)))}, "limit is 500"),
        ({"categories": ["Shoes"], "method": "vote"}, "takes no categories"),
        ({"labels": {"000": "a"}, "method": "vote"}, "takes no categories"),
        ({"categories": ["Shoes"], "no_categories": True}, "not both"),
        ({"only_categories": True}, "needs categories"),
        ({"labels": {"other": "a"}}, "No labelled id is in the result"),
        ({"categories": [ABSENT], "only_categories": True}, "No category matches"),
    ],
)
def test_what_cannot_steer_is_refused(manifest, options, message):
    with pytest.raises(MediakinError, match=message):
        mediakin.run(manifest, **options)


def test_a_description_follows_the_first_colon_and_space():
    options = Options(categories=("16:9  screens: wide: flat", "Tea:"))
    assert options.named_categories == [Category("16:9 screens", "wide: flat"), Category("Tea")]


def test_any_iterable_or_mapping_gives_its_categories():
    described = {"Tea": "", "Coffee": ""}
    for given in (described.keys(), iter(described), MappingProxyType(described)):
        options = checked_options({"categories": given})
        assert options.named_categories == [Category("Tea"), Category("Coffee")]
