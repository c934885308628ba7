import json

import pytest

import mediakin
from mediakin.tables.labels import read_labels
from tests.support.collections import mediakin_command, topic_rows, write_manifest

ROWS = topic_rows(per_topic=4)
CLEAN = "id,label\n" + "".join(f"{row['id']},{row['topic']}\n" for row in ROWS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    mediakin.run(write_manifest(tmp_path_factory.mktemp("in") / "rows.jsonl", ROWS), folder, k=3)
    return folder


def test_the_command_prints_scores_and_what_it_could_not_match(folder, tmp_path):
    (tmp_path / "labels.csv").write_text(CLEAN.replace("000,cooking", "000,") + "999,other\n")
    ran = mediakin_command("evaluate", folder, tmp_path / "labels.csv", "--json")
    scores = json.loads(ran.stdout)
    perfect = ["ari", "ami", "hubert_gamma", "purity", "macro_f", "micro_f"]
    counts = {"objects_scored": 11, "objects_without_label": 1, "labels_without_object": 1}
    expected = dict.fromkeys(perfect, 1) | counts | {"hubert_gamma_raw": (3 + 6 + 6) / 55}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert 0 < scores["xie_beni"] < 1


def test_a_wrong_label_lowers_purity(folder):
    labels = {row["id"]: row["topic"] for row in ROWS} | {"000": "football"}
    assert mediakin.load(folder).evaluate(labels)["purity"] == pytest.approx(11 / 12)


def test_labels_that_look_the_same_are_the_same(tmp_path):
    content = "id,label\n1,Café food\n2,Café\xa0food\n3,Cafe\u0301  food\n"
    (tmp_path / "labels.csv").write_text(content, encoding="utf-8")
    assert set(read_labels(tmp_path / "labels.csv").values()) == {"Café food"}


def test_an_empty_cell_of_a_data_frame_is_no_label(folder):
    labels = {row["id"]: row["topic"] for row in ROWS} | {"000": None, "001": float("nan")}
    scores = mediakin.load(folder).evaluate(labels)
    assert (scores["ari"], scores["objects_without_label"]) == (1, 2)


def test_an_object_with_several_labels_is_right_by_any_of_them(folder):
    labels = {row["id"]: [row["topic"], f"own {row['id']}"] for row in ROWS}
    scores = mediakin.load(folder).evaluate(labels)
    assert (scores["micro_f"], scores["ari"], scores["objects_with_several_labels"]) == (
        1,
        None,
        12,
    )


def test_labels_saved_by_a_spreadsheet_score_the_same(folder, tmp_path):
    saved = "Our labels\n\n" + CLEAN.replace("id,label", "ID,Label").replace(",", ";")
    (tmp_path / "labels.csv").write_text(saved, encoding="utf-8-sig", newline="\r\n")
    scores = mediakin.load(folder).evaluate(tmp_path / "labels.csv")
    assert (scores["ari"], scores["objects_scored"]) == (1, 12)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("id,label\n7,a\n8,b\n", "ids such as '7'"),
        ("name,topic\n000,a\n", "`id` and `label`"),
        ("id,label\n", "no labels"),
    ],
)
def test_unusable_labels_are_explained(folder, tmp_path, content, named):
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(mediakin.MediakinError, match=named):
        mediakin.load(folder).evaluate(tmp_path / "labels.csv")
