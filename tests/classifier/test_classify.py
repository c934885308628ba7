"""The classifier as a user meets it: on a real result, by command and from Python."""

import json
import shutil

import pytest

import mediakin
from mediakin.classification.stored import check_destination
from mediakin.options import TrainingOptions
from tests.support.collections import mediakin_command, read_rows, topic_rows, write_manifest

NAMES = {"cooking": "=cooking()", "football": "футбол", "astronomy": "stars, mostly"}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    rows = topic_rows(folder, per_topic=8)
    for row in rows:
        row["images"] = [str(folder / name) for name in row["images"]]
    del rows[7]["images"]
    return rows


@pytest.fixture(scope="module")
def base(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    manifest = write_manifest(folder / "rows.jsonl", rows[:-2])
    return mediakin.run(manifest, folder / "out", k=3, workers=1).store.folder


@pytest.fixture
def out(base, tmp_path):
    return shutil.copytree(base, tmp_path / "out")


@pytest.fixture
def labels(rows):
    return {row["id"]: NAMES[row["topic"]] for row in rows if int(row["id"]) % 8 < 4}


def test_the_command_predicts_the_others_and_then_those_added(rows, labels, out, tmp_path):
    table, copy = tmp_path / "labels.csv", tmp_path / "new" / "predictions.csv"
    lines = [f'{name};"{label}"' for name, label in (labels | {"023": NAMES["astronomy"]}).items()]
    table.write_text("\r\n".join(["ID;Label", *lines]), encoding="utf-8-sig")
    run = mediakin_command("classify", out, "--labels", table, "--out", copy, "--workers", 1)
    assert run.returncode == 0, run.stderr
    assert "not in the result: '023'" in run.stderr
    assert "Cross-validated accuracy: 1.000" in run.stdout
    written = read_rows(copy)
    assert list(written[0]) == ["id", "label", "confidence", "text_vote", "image_vote"]
    assert written[0]["label"] == "'=cooking()"
    assert [row["id"] for row in written if not row["image_vote"]] == ["007"]

    more = write_manifest(tmp_path / "more.jsonl", rows[-2:])
    found = mediakin.add(out, more, refit=True, workers=1).classification
    assert "022" in {entry.id for entry in found.predictions}
    run = mediakin_command("classify", out, "--out", copy, "--json", "--workers", 1)
    assert json.loads(run.stdout)["confusion"] == [[4, 0, 0], [0, 5, 0], [0, 0, 4]]
    assert found.report.current
    assert found.report.notes == []
    assert {entry.id: entry.label for entry in found.predictions} == {
        row["id"]: NAMES[row["topic"]] for row in rows[:-1] if row["id"] not in labels
    }
    assert "022" in {row["id"] for row in read_rows(copy)}


def test_a_rule_selects_from_ten_kinds_a_medium_whatever_the_workers(labels, out):
    result, stages = mediakin.load(out), []
    found = result.classify(labels, method="r2", size=5, workers=2, on_progress=stages.append)
    report, predictions = found.report, found.predictions
    assert {stage.stage: stage.done for stage in stages[-1]}["validate"] == 20
    assert sum(member.weight > 0 for member in report.members) == 5
    assert report.settings == TrainingOptions("r2", 5)

    again = result.classify(workers=1)
    assert (again.report, again.predictions) == (report, predictions)


def test_one_example_a_class_is_enough_to_predict(out):
    found = mediakin.load(out).classify({"000": 1, "008": 2, "016": 3, "017": None}, workers=1)
    assert found.report.accuracy is None
    assert "only one example" in found.report.notes[0]
    assert all(entry.label == str(int(entry.id) // 8 + 1) for entry in found.predictions)


def test_no_label_is_lost_to_a_refused_or_a_smaller_set(labels, out):
    result = mediakin.load(out)
    stored = result.classification
    stored.replace_labels(labels)
    with pytest.raises(mediakin.MediakinError, match="at least one other class"):
        result.classify({"000": "a", "001": "a"})
    assert stored.labels == labels

    stored.replace_labels({"000": "a"})
    stored.replace_labels({"000": "a", "001": "b"})
    assert result.undo().undo().classification.labels == labels

    stored.replace_labels({"7": "c", "9": "e"})
    assert stored.update_labels({7: None}) == {"9": "e"}


def test_predictions_never_replace_labels_or_a_file_of_the_result(out, tmp_path):
    table = tmp_path / "corrected.csv"
    table.write_text("id,label,confidence\n000,a,1\n008,b,1\n")
    (tmp_path / "link.csv").hardlink_to(table)
    (tmp_path / "other.csv").write_text("id,label\n000,a\n")
    own = [entry for entry in out.iterdir() if entry.is_file()]
    others = [tmp_path / "link.csv", tmp_path / "other.csv", out / "user" / "new.csv", tmp_path]
    for path in [*own, *others]:
        with pytest.raises(mediakin.MediakinError, match="Name a"):
            check_destination(path, table)
    check_destination(out / "predictions.csv", table)

    run = mediakin_command("classify", out, "--labels", table, "--out", table)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "holds the labels" in run.stderr
    assert table.read_text().endswith("008,b,1\n")
