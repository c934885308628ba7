"""Adding to a result, refitting it, and taking another level."""

import shutil
import signal
import subprocess

import numpy as np
import pytest

import mediakin
from mediakin.result.folder import OutputFolder
from tests.support.collections import (
    MEDIAKIN,
    mediakin_command,
    picture,
    topic_rows,
    write_manifest,
)
from tests.support.waiting import wait_until

ROWS = topic_rows(per_topic=16)
FITTED = [row for row in ROWS if row["topic"] != "astronomy" and int(row["id"]) % 8]
HELD_BACK = [row for row in ROWS if row["topic"] != "astronomy" and row not in FITTED]
NEW_TOPIC = [row for row in ROWS if row["topic"] == "astronomy"]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    rows = [*FITTED, {"id": "broken", "images": ["missing.png"]}]
    return mediakin.run(write_manifest(folder / "rows.jsonl", rows), folder / "out", k=2, workers=1)


@pytest.fixture
def out(base, tmp_path):
    return shutil.copytree(base.store.folder, tmp_path / "out")


def add(out, rows, **options):
    manifest = write_manifest(out.parent / "rows.jsonl", rows)
    return mediakin.add(out, manifest, workers=1, **options)


def by_id(result):
    return {assignment.id: assignment for assignment in result.assignments}


def identities(result):
    return [(cluster.id, cluster.name) for cluster in result.clusters]


def test_added_objects_are_placed_by_the_stored_model(base, out, tmp_path):
    alone = add(shutil.copytree(out, tmp_path / "alone"), HELD_BACK[-1:])
    copy = FITTED[0] | {"id": "copy"}
    result = add(out, [*NEW_TOPIC[:3], copy, *HELD_BACK])

    np.testing.assert_array_equal(result.memberships[: len(FITTED)], base.memberships)
    np.testing.assert_array_equal(result.memberships[-1], alone.memberships[-1])
    np.testing.assert_array_equal(result.memberships[result.ids.index("copy")], base.memberships[0])
    assert identities(result) == identities(base)
    assert sum(cluster.size for cluster in result.clusters) == len(FITTED) + 8
    placed = by_id(result)
    cluster_of = {row["topic"]: placed[row["id"]].cluster for row in FITTED}
    for row in HELD_BACK:
        assert placed[row["id"]].cluster == cluster_of[row["topic"]]
        assert not placed[row["id"]].fits_nowhere
    assert all(placed[row["id"]].fits_nowhere for row in NEW_TOPIC[:3])
    assert placed["copy"].duplicate_of == FITTED[0]["id"]
    assert (result.info.additions[0].added, result.info.additions[0].fit_nowhere) == (8, 3)
    assert [skipped.id for skipped in result.skipped][:1] == ["broken"]


def test_a_known_id_replaces_its_object_unless_the_new_one_is_unusable(base, out):
    (out.parent / "bad.png").write_bytes(b"\x89PNG\r\n\x1a\n and no more")
    first, second, last = FITTED[0], FITTED[1], FITTED[-1]
    rows = [
        last | {"id": first["id"]},
        {"id": second["id"], "images": ["bad.png"]},
        first | {"id": "broken"},
    ]
    result = add(out, rows)

    assert sorted(result.ids) == sorted([*base.ids, "broken"])
    assert by_id(result)[first["id"]].cluster == by_id(base)[last["id"]].cluster
    assert by_id(result)[second["id"]].cluster == by_id(base)[second["id"]].cluster
    assert {skipped.id for skipped in result.skipped} == {second["id"]}
    assert (result.info.additions[0].added, result.info.additions[0].replaced) == (1, 1)


def test_rows_without_ids_never_replace_earlier_ones(tmp_path):
    rows = [{"text": row["text"]} for row in FITTED[:4]]
    mediakin.run(write_manifest(tmp_path / "rows.jsonl", rows[:2]), tmp_path / "out", workers=1)
    assert len(set(add(tmp_path / "out", rows[2:]).ids)) == 4


def test_an_addition_reads_the_columns_that_were_named_where_it_has_them(tmp_path):
    named = [{"key": row["id"], "review": row["text"], "title": "Untitled"} for row in FITTED[:4]]
    out, manifest = tmp_path / "out", write_manifest(tmp_path / "a.jsonl", named[:3])
    mediakin.run(manifest, out, id_column="key", text_columns=["review"], workers=1)
    plain = write_manifest(tmp_path / "c.jsonl", FITTED[4:5])
    result = mediakin.add(out, [write_manifest(tmp_path / "b.jsonl", named[3:]), plain], workers=1)
    texts = {member.id: member.text for member in result.collection.objects()}
    assert texts == {row["id"]: row["text"] for row in FITTED[:5]}


def test_the_report_holds_no_path_and_no_carried_column(out):
    row = HELD_BACK[0] | {"email": "someone@example.org"}
    add(out, [row, row])
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "repeats the id of rows.jsonl, row 1" in report
    assert out.parent.name not in report
    assert row["email"] not in report


def test_a_refit_keeps_what_persists_and_tells_what_appeared(base, out):
    manifest = write_manifest(out.parent / "rows.jsonl", NEW_TOPIC)
    ran = mediakin_command("add", out, manifest, "--refit", "-k", 3)

    result = mediakin.load(out)
    [(new_id, new_name)] = [it for it in identities(result) if it[0] not in base.labels]
    assert new_id not in {cluster.id for level in base.hierarchy for cluster in level}
    assert f"appeared: {new_id} ({new_name})" in ran.stdout
    assert list(result.labels) == [*base.labels, *[new_id] * len(NEW_TOPIC)]
    columns = result.memberships.argmax(axis=1)
    assert [result.clusters[column].id for column in columns] == list(result.labels)


def test_a_new_medium_waits_for_a_refit(out):
    picture("cooking", 0).save(out.parent / "photo.png")
    waiting = add(out, [{"id": "photo", "images": ["photo.png"]}])
    assert "photo" not in waiting.ids
    assert "--refit" in waiting.skipped[-1].reason

    refitted = mediakin.add(out, refit=True, workers=1)
    assert "photo" in refitted.ids
    assert "photo" not in {skipped.id for skipped in refitted.skipped}


def test_a_kill_leaves_the_earlier_result_whole_and_a_run_does_not_discard_the_addition(base, out):
    manifest = write_manifest(out.parent / "rows.jsonl", NEW_TOPIC)
    files = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    mapped = OutputFolder(out).workspace / "receipts" / "mapper.map_media.all"
    with subprocess.Popen([MEDIAKIN, "add", out, manifest, "--refit"]) as process:
        wait_until(lambda: mapped.exists() or process.poll() is not None)
        process.send_signal(signal.SIGKILL)
    assert {path: path.read_bytes() for path in files} == files

    assert len(mediakin.add(out, manifest, refit=True).ids) == len(FITTED) + len(NEW_TOPIC)
    with pytest.raises(mediakin.MediakinError, match="--overwrite"):
        mediakin.run(manifest, out)
    assert len(mediakin.run(manifest, out, overwrite=True, workers=1).ids) == len(NEW_TOPIC)


@pytest.mark.parametrize(
    ("options", "named"), [({"k": 5}, "--refit"), ({"preset": "best", "refit": True}, "new run")]
)
def test_what_an_addition_cannot_change_is_refused(out, options, named):
    with pytest.raises(mediakin.MediakinError, match=named):
        add(out, HELD_BACK, **options)


def test_another_level_is_taken_without_a_rerun(tmp_path):
    out = tmp_path / "out"
    first = mediakin.run(write_manifest(tmp_path / "rows.jsonl", ROWS), out, k=3, workers=1)
    memberships, chosen = first.memberships, first.info.level
    finest = len(first.hierarchy) - 1
    assert mediakin_command("level", out, finest).returncode == 0

    result = mediakin.load(out)
    assert len(result.clusters) == result.memberships.shape[1] > 3
    assert set(result.labels) == {cluster.id for cluster in result.hierarchy[finest]}
    coarser = {cluster.id for cluster in result.hierarchy[finest - 1]}
    assert {cluster.parent for cluster in result.clusters} == coarser
    assert len({cluster.name for cluster in result.clusters}) == len(result.clusters)
    np.testing.assert_array_equal(result.take_level(chosen).memberships, memberships)
    with pytest.raises(mediakin.MediakinError, match="no level 99"):
        result.take_level(99)
