import numpy as np
import pytest

import mediakin
from mediakin.errors import MediakinError
from mediakin.explorer.exploration import Exploration
from tests.support.collections import topic_rows, write_manifest
from tests.support.in_use import in_process  # noqa: F401

ROWS = topic_rows(per_topic=8)
TOPICS = {row["id"]: row["topic"] for row in ROWS}
HALF = dict([*TOPICS.items()][::2])

pytestmark = pytest.mark.usefixtures("in_process")


def cells(result, object_id, columns=("label", "label_source")):
    row = result.ids.index(object_id)
    return tuple(it.spread(it.texts, "")[row] for it in map(result.table.column, columns))


def cluster_of(result, object_id):
    return result.assignments[result.ids.index(object_id)]


def categories(result):
    return {it.name for it in result.clusters if it.is_category}


def test_a_named_category_has_one_spelling_among_the_labels():
    names = ["Cooking", "Football", "Astronomy"]
    result = mediakin.run(ROWS, categories=names, only_categories=True, labels={"000": "cooking"})
    assert result.crosstab("label").totals == dict.fromkeys(names, 8)
    result = result.rename(result.labels[0], "Kitchen")
    assert result.where("label = Kitchen").sum() == 8


def test_a_class_that_no_label_has_is_predicted_no_more():
    result = mediakin.run(ROWS, k=3)
    result.classify({row["id"]: row["topic"] for row in ROWS[::2]})
    result = mediakin.add(result, refit=True, labels={row["id"]: "food" for row in ROWS[:8:2]})
    assert result.crosstab("label").totals == {"food": 8, "football": 8, "astronomy": 8}


def test_the_users_last_word_beats_a_prediction():
    result = mediakin.run(ROWS, labels=HALF)
    result.classify()
    football, astronomy = result.labels[[8, 16]]
    result = result.move(["001", "002"], football).move(["003"], "Odd")
    assert cells(result, "001") == cells(result, "002") == ("football", "moved")
    assert cells(result, "003") == ("", "")
    assert cells(result, "005") == ("cooking", "predicted")
    result.classification.update_labels({"002": "astronomy"})
    assert cells(result, "002") == ("astronomy", "given")
    result = result.merge([astronomy, football])
    assert cells(result, "009") == ("astronomy", "predicted")


def test_a_category_that_the_classifier_never_saw_beats_its_prediction():
    result = mediakin.run(ROWS, k=3)
    result.classify({name: topic for name, topic in HALF.items() if topic != "astronomy"})
    result = mediakin.add(result, refit=True, categories=["Astronomy"])
    assert result.where("label = Astronomy").tolist() == [False] * 16 + [True] * 8


def test_classes_hold_at_every_level_and_explain_its_clusters():
    result = mediakin.run(topic_rows(per_topic=16), categories=["Cooking", "Football", "Astronomy"])
    chosen, moved = result.info.level, result.move(["000"], result.labels[16])
    others = [level for level in range(len(result.hierarchy)) if level != chosen]
    assert others
    for level in others:
        result = moved.take_level(level)
        assert result.crosstab("label").totals == {"Cooking": 15, "Football": 17, "Astronomy": 16}
    result.undo(1)
    assert cells(result, "000") == ("Cooking", "predicted")
    explained = result.take_level(chosen).explain("label").clusters
    assert [[trait.value for trait in it.traits] for it in explained] == [
        [it.name] for it in explained
    ]


def test_a_wrong_label_is_suspected_with_no_training():
    result = mediakin.run(ROWS, labels=TOPICS | {"000": "football"})
    assert result.where("label_suspected = true").tolist() == [True] + [False] * 23
    assert cells(result, "000", ["label_suggested"]) == ("cooking",)


def test_a_sync_follows_the_cells_that_changed_and_is_undone_whole(tmp_path):
    rows, path = [row | {"kind": row["topic"]} for row in ROWS], tmp_path / "rows.jsonl"
    rows[5]["kind"] = "football"
    result = mediakin.run(write_manifest(path, rows), label_column="kind")
    before = result.classification.update_labels({"003": "mine"})
    for row, change in {1: {"kind": "astronomy"}, 3: {"price": 1}, 5: {"kind": ""}}.items():
        rows[row] |= change
    result = mediakin.add(result, write_manifest(path, rows[:-1]), sync=True)
    after = {name: it for name, it in before.items() if name not in ("005", "023")}
    after["001"] = "astronomy"
    assert result.classification.labels == after
    assert [cluster_of(result, it).name for it in ("001", "005")] == ["astronomy", "cooking"]
    assert result.undo().classification.labels == before
    assert result.redo().classification.labels == after
    # A table without the column says nothing of labels.
    assert mediakin.add(result, ROWS[:1]).classification.labels == after


def test_an_added_object_goes_where_its_label_says():
    result = mediakin.run(ROWS, categories=["Cooking"], labels=HALF)
    more = [{"id": name, "text": f"The striker scored a {name} goal."} for name in ("late", "fine")]
    result = mediakin.add(result, more, labels={"late": "COOKING", "fine": "goals"})
    assert (cluster_of(result, "late").name, cluster_of(result, "late").confidence) == (
        "Cooking",
        1,
    )
    assert cluster_of(result, "fine").name == "football"
    assert any("No cluster holds the category 'goals' yet" in it for it in result.info.notes)


def test_no_categories_holds_until_the_user_steers_again():
    result = mediakin.run(ROWS, categories=["Cooking"], only_categories=True, labels=HALF)
    result = mediakin.add(mediakin.add(result, refit=True, no_categories=True), refit=True)
    assert not categories(result)
    assert result.classification.labels == HALF
    result = mediakin.add(result, refit=True, labels={"001": "cooking"})
    assert categories(result) == set(TOPICS.values())


def test_a_label_column_that_holds_the_texts_says_so():
    rows = [{"id": it["id"], "text": it["text"]} for it in ROWS]
    for options, message in [
        ({"label_column": "text"}, "takes 'text' for labels, which leaves .* nothing to cluster"),
        ({"label_column": "text", "text_columns": ["text"]}, "both labels and content"),
    ]:
        with pytest.raises(MediakinError, match=message):
            mediakin.run(rows, **options)
    result = mediakin.run([it | {"story": it["text"] * 9} for it in rows])
    with pytest.raises(MediakinError, match="was read as the objects' ids, text or media"):
        result.classify(label_column="text")
    with pytest.raises(MediakinError, match="'story' holds texts such as"):
        result.classify(label_column="story")


def test_the_app_shows_the_classes_of_the_export_in_the_labels_spelling():
    result = mediakin.run(ROWS, categories=["Football"], labels=HALF)
    result.classify()
    result = result.move(["001", "002"], result.labels[8]).move(["003"], "Odd")
    shown = Exploration(result).classes
    assert shown.of("001") == shown.of("002") == ("football", "moved", None)
    assert shown.of("008") == ("football", "given", None)
    assert shown.of("003") == (None, None, None)
    predicted = np.array(result.ids)[result.where("label_source = predicted")]
    assert sorted(name for name, _ in shown.doubtful_first()) == predicted.tolist()
