"""A sync takes in what is new or changed, and drops only what has surely gone."""

import shutil

import numpy as np
import pandas as pd
import pytest

import mediakin
from mediakin_services.demo.server import serving
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.embeddings import grouped_vectors
from tests.support.in_use import files, holding, in_process, write_texts

pytestmark = pytest.mark.usefixtures(in_process.__name__)
ROWS = topic_rows(per_topic=4)
CRAWL = {"delay": 0, "cache": False}


def synced(out, sources, **options):
    """The ids that are new, changed and gone, and the number of the unchanged."""
    last = mediakin.add(out, sources, sync=True, **options).info.additions[-1]
    report = [list(ids) for ids in (last.sync.new, last.sync.changed, last.sync.gone)]
    assert list(map(len, report)) == [last.added, last.replaced, last.removed]
    return *report, last.sync.unchanged


def test_only_what_differs_is_touched_and_all_of_it_can_be_undone(tmp_path):
    notes, out = write_texts(tmp_path / "notes", ROWS), tmp_path / "out"
    other = write_texts(tmp_path / "notes, old", [{"id": "apart", "text": "Bake a pie."}])
    first = mediakin.run([notes, other], out, k=3)
    ids, before = first.ids, dict(zip(first.ids, first.memberships, strict=True))
    assert synced(out, notes, cache=False) == ([], [], [], 12)
    assert mediakin.load(out).loss is None

    (notes / "003.txt").unlink()
    write_texts(notes, [ROWS[0], ROWS[5] | {"id": "001"}, {"id": "x", "text": "A comet."}])

    assert synced(out, notes, cache=False) == (["x"], ["001"], ["003"], 10)
    result = mediakin.load(out)
    assert result.info.items_encoded == 2
    assert result.ids == [name for name in ids if name not in ("001", "003")] + ["001", "x"]
    assert np.array_equal(result.memberships[:-2], [before[name] for name in result.ids[:-2]])
    assert "003" not in [hit.id for hit in result.search(ROWS[3]["text"], n=99)]
    assert {name[:10] for name in holding(ROWS[3]["text"].encode(), files(out))} == {"data/undo/"}
    assert result.history[-1].description == "Sync: 1 new, 1 changed, 1 gone"
    assert result.undo().ids == ids


def test_the_commands_say_what_they_did(tmp_path):
    notes, out = write_texts(tmp_path / "notes", ROWS), tmp_path / "out"
    mediakin.run(notes, out)
    (notes / "003.txt").unlink()
    printed = mediakin_command("add", out, notes, "--sync", "--workers", 1).stdout
    assert "0 new, 0 changed, 1 gone, 11 unchanged; 0 that fit nowhere\n  gone: 003\n" in printed
    printed = mediakin_command("remove", out, "004", "005").stdout
    assert printed.startswith("9 objects in")
    assert printed.endswith("Removed 2 objects.\n")


def test_a_disk_that_is_not_mounted_takes_nothing_away(tmp_path):
    top, out = write_texts(tmp_path / "top", ROWS[:3]), tmp_path / "out"
    inner, disk = write_texts(top / "nas", ROWS[3:8]), write_texts(tmp_path / "disk", ROWS[8:])
    ids = mediakin.run([top, disk], out).ids
    for mounted in (inner, disk):
        shutil.rmtree(mounted)
        mounted.mkdir()

    with pytest.raises(mediakin.MediakinError, match="left as it is"):
        synced(out, disk)
    assert synced(out, [top, disk]) == ([], [], [], 3)
    assert mediakin.load(out).ids == ids
    assert "the sync kept" in mediakin.load(out).loss.warning
    write_texts(disk, [{"id": "readme", "text": "Mount the disk here."}])
    assert synced(out, disk) == (["readme"], [], [], 0)

    inner.rmdir()
    write_texts(disk, ROWS[8:])
    assert synced(out, [top, disk])[2] == [f"nas/{row['id']}" for row in ROWS[3:8]]
    assert mediakin.load(out).loss is None


def test_a_file_that_cannot_be_used_keeps_its_object(tmp_path):
    notes, out = write_texts(tmp_path / "notes", ROWS), tmp_path / "out"
    mediakin.run(notes, out)
    (notes / "000.txt").write_bytes(b"")
    assert synced(out, notes) == ([], [], [], 11)
    (notes / "000.txt").unlink()
    assert synced(out, notes) == ([], [], ["000"], 11)
    assert mediakin.load(out).skipped == []


def test_a_folder_takes_nothing_from_the_sources_in_it_that_it_does_not_list(tmp_path):
    top, out = write_texts(tmp_path / "top", ROWS[:4]), tmp_path / "out"
    inner = [write_texts(top / ".hidden", ROWS[4:8]), write_manifest(top / "a.jsonl", ROWS[8:])]
    mediakin.run([top, *inner], out)
    (top / "000.txt").unlink()
    assert synced(out, top) == ([], [], ["000"], 3)


def test_a_folder_that_has_moved_is_followed_with_the_options_that_it_had(tmp_path):
    notes, out = tmp_path / "notes", tmp_path / "out"
    for row in ROWS[::2]:
        write_texts(notes / row["id"], [row])
    mediakin.run(notes, out, subfolder_objects=True)
    mediakin.add(out, write_manifest(tmp_path / "more.jsonl", ROWS[1:2]))
    moved = shutil.move(notes, tmp_path / "elsewhere" / "notes")
    shutil.rmtree(moved / "000")

    assert synced(out, moved) == ([], [], ["000"], 5)
    result = mediakin.load(out)
    assert next(result.collection.objects(result.slots[:1])).source == str(moved / "002")


def test_rows_are_known_by_their_ids_and_a_damaged_row_may_be_any(tmp_path):
    out, table = tmp_path / "out", write_manifest(tmp_path / "a.jsonl", ROWS)
    mediakin.run(table, out)
    write_manifest(table, [*ROWS[2:], ROWS[1] | {"topic": "other"}])
    whole = table.read_text()
    table.write_text(whole + '{"id": "000", "te')
    assert synced(out, table) == ([], ["001"], [], 10)
    table.write_text('{"id": "blank", "text": ""}\n' + whole)  # in the place that 000 had
    assert synced(out, table) == ([], [], ["000"], 11)


def test_rows_without_ids_are_known_by_their_content(tmp_path):
    rows = [{"text": row["text"], "images": row["images"]} for row in topic_rows(tmp_path, 2)]
    out, table = tmp_path / "out", write_manifest(tmp_path / "a.jsonl", rows)
    mediakin.run(table, out, preset="fast")
    write_manifest(table, [{"text": "A comet."}, {"text": "A goal."}, *rows[1:]])
    (tmp_path / "003.png").unlink()

    assert synced(out, table) == (["a+1:1", "a+1:2"], [], ["a:1"], 4)
    assert mediakin.load(out).info.media["image"].objects == 5


def test_a_frame_is_synced_and_another_frames_rows_stay(tmp_path):
    frame, out = pd.DataFrame({"text": [row["text"] for row in ROWS]}), tmp_path / "out"
    mediakin.run(frame, out)
    later = frame[1:].reset_index(drop=True)
    assert synced(out, later) == ([], [], ["0"], 11)
    assert list(mediakin.load(out).to_pandas().index) == list(later.index)

    mediakin.add(out, pd.DataFrame({"id": ["x"], "text": ["A comet."]}))
    assert synced(out, later) == ([], [], [], 11)


def test_the_users_own_vectors_are_synced_and_removed(tmp_path):
    vectors, out = grouped_vectors(np.arange(12) // 4, 16), tmp_path / "out"
    frame = pd.DataFrame(ROWS).assign(vec=list(vectors))
    mediakin.run(frame, out, embedding_columns=["vec"], k=3)
    frame.at[1, "vec"] = vectors[11] * 1.01
    assert synced(out, frame[1:]) == ([], ["001"], ["000"], 10)

    result = mediakin.load(out).remove("002")

    kept = [bool(holding(it.astype("<f4").tobytes(), files(out))) for it in vectors[:4]]
    assert kept == [False, False, False, True]
    assert result.labels[-1] == result.labels[-2]


def test_a_site_loses_deleted_pages_but_none_to_a_limit_or_a_notice(tmp_path):
    site, out = tmp_path / "site", tmp_path / "out"
    site.mkdir()
    for row in ROWS[:7]:
        (site / f"{row['id']}.html").write_text(f"<p>{row['text']}</p>")

    def link_to(rows):
        links = "".join(f"<a href={row['id']}.html>More</a>" for row in rows)
        (site / "index.html").write_text(f"<p>Our stories of the day</p><nav>{links}</nav>")

    link_to(ROWS[:7])
    with serving(site) as url:
        mediakin.run(url, out, **CRAWL)
        (site / "000.html").unlink()
        (site / "002.html").write_text("<p>Fry the garlic.</p>")
        link_to([ROWS[0], *ROWS[2:7]])
        found = synced(out, url, **CRAWL)
        assert found == ([], [f"{url}002.html"], [f"{url}000.html", f"{url}001.html"], 5)

        link_to([])
        assert synced(out, url, **CRAWL)[2] == []
        link_to(ROWS[3:7])
        assert synced(out, url, max_pages=4, **CRAWL)[2] == []
    with pytest.raises(mediakin.MediakinError, match="left as it is"):
        synced(out, url, depth=0, **CRAWL)
