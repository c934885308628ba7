"""What an addition replaces, how that is undone, and what stays of the replaced."""

import io
import json
import shutil
import zipfile

import numpy as np
import pytest

import mediakin
from mediakin.collection.features import slots_with
from mediakin_services.demo.server import serving
from tests.support.collections import picture, topic_rows, write_manifest
from tests.support.gateway import Gateway
from tests.support.ingest import zip_bytes

SECRET = "The vault opens with zq7secret."
ROWS = topic_rows(per_topic=4)


def photos(folder, topic, count=4):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        picture(topic, number).save(folder / f"IMG_{number}.png")
    return folder


def digests(result):
    members = result.collection.objects(result.slots.tolist())
    return {member.id: member.items[0].digest for member in members}


def counts(result):
    return result.info.additions[-1].added, result.info.additions[-1].replaced


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def holding(content, contents):
    return [name for name, whole in contents.items() if content in whole]


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with Gateway(tmp_path_factory.mktemp("gateway"), {}, ["--workers", "1"]) as gateway:
        yield gateway


def test_other_photos_of_the_same_names_are_kept_and_the_same_folder_replaces(tmp_path):
    holiday, birthday = (
        photos(tmp_path / "holiday", "astronomy"),
        photos(tmp_path / "birthday", "cooking"),
    )
    out = tmp_path / "out"
    first = mediakin.run(holiday, out, workers=1).move(["IMG_0"], "Mine")
    before = digests(first)

    added = mediakin.add(out, birthday, workers=1)

    together = digests(mediakin.run([holiday, birthday], tmp_path / "both", workers=1))
    assert digests(added) == together
    assert before.items() < together.items()
    assert [row.id for row in added.assignments if row.name == "Mine"] == ["IMG_0"]

    again = mediakin.add(out, photos(birthday, "football", 5), workers=1)
    assert counts(again) == (1, 4)
    assert before.items() < digests(again).items()

    moved = shutil.move(holiday, tmp_path / "elsewhere" / "holiday")
    assert counts(mediakin.add(out, moved, workers=1)) == (0, 4)


def test_uploads_of_one_name_are_told_apart_by_their_content(gateway, tmp_path):
    cards = [photos(tmp_path / it / "DCIM", it) for it in ("astronomy", "cooking", "football")]
    client, job = gateway.client, None
    for card in cards:
        job = client.wait(client.submit(card, add_to=job).id).id
    before = digests(client.download(job, tmp_path / "before"))
    assert len(set(before.values())) == 12

    picture("cooking", 99).save(cards[1] / "IMG_2.png")
    job = client.wait(client.submit(cards[1], add_to=job).id).id

    after = digests(client.download(job, tmp_path / "after"))
    assert after.keys() == before.keys()
    assert [name for name in after if after[name] != before[name]] == ["DCIM/IMG_2"]


@pytest.mark.parametrize("refit", [False, True])
def test_an_addition_is_undone_and_redone_to_the_byte(tmp_path, refit):
    out = tmp_path / "out"
    rows = ROWS[8:] if refit else [*ROWS[8:], ROWS[9] | {"id": ROWS[0]["id"]}]
    mediakin.run(write_manifest(tmp_path / "a.jsonl", ROWS[:8]), out, k=2, workers=1).rename(
        0, "Mine"
    )

    def state():
        skipped = ("user/", "data/undo/", "run.json")
        return {name: it for name, it in files(out).items() if not name.startswith(skipped)}

    before = state()
    result = mediakin.add(out, write_manifest(tmp_path / "b.jsonl", rows), refit=refit, workers=1)
    after = state()

    assert result.undo().entry.description == (
        "Add 4 objects, and refit" if refit else "Add 4 objects, replace 1"
    )
    assert state() == before
    assert len(result.search("stars", n=99)) == 8
    assert len(result.redo().search("stars", n=99)) == 12
    assert state() == after


def test_additions_are_undone_from_the_last_one_back(tmp_path):
    out = tmp_path / "out"
    mediakin.run(write_manifest(tmp_path / "a.jsonl", ROWS[:8]), out, workers=1)
    for row in ROWS[8:10]:
        result = mediakin.add(out, write_manifest(tmp_path / "b.jsonl", [row]), workers=1)
    with pytest.raises(mediakin.MediakinError, match="from the last one back"):
        result.undo(1)
    assert result.undo().undo().redo().ids[8:] == ["008"]

    result = mediakin.add(out, write_manifest(tmp_path / "b.jsonl", ROWS[10:11]), workers=1)

    assert [(it.undone, it.reversible) for it in result.history] == [
        (False, False),
        (True, False),
        (False, True),
    ]
    assert result.undo().undo().ids[8:] == []


def secret_zip(folder, text, topic):
    photo, other = io.BytesIO(), io.BytesIO()
    picture("astronomy", 1).save(other, "PNG")
    picture(topic, 7).save(photo, "PNG")
    notes = {f"{row['id']}.txt": row["text"] for row in ROWS} | {"001.png": other.getvalue()}
    (folder / "notes.zip").write_bytes(
        zip_bytes(notes | {"000.txt": text, "000.png": photo.getvalue()})
    )
    return folder / "notes.zip", photo.getvalue()


def test_replaced_content_is_only_among_the_files_for_undoing_and_a_refit_drops_those(tmp_path):
    out = tmp_path / "out"
    source, photo = secret_zip(tmp_path, SECRET, "cooking")
    first = mediakin.run(source, out, k=3, workers=1)
    with zipfile.ZipFile(next(out.rglob("thumbnails/image/*.zip"))) as pack:
        secrets = [SECRET.encode(), photo, pack.read(pack.namelist()[0])]
    secrets.append(np.load(next(out.rglob("features/image/*.npz")))["vectors"][0].tobytes())
    secrets.append(np.load(out / "data/search/text/vectors.npy")[0].tobytes())
    size = sum(map(len, files(out).values()))
    assert all(holding(secret, files(out)) for secret in secrets)

    for _ in range(2):
        added = mediakin.add(out, secret_zip(tmp_path, "Nothing to see.", "football")[0], workers=1)

    assert np.array_equal(slots_with(added.collection, "text"), added.slots)
    for secret in secrets:
        assert {name[:10] for name in holding(secret, files(out))} == {"data/undo/"}

    refitted = mediakin.add(out, refit=True, workers=1)

    assert [holding(secret, files(out)) for secret in secrets] == [[]] * len(secrets)
    assert sum(map(len, files(out).values())) < 1.1 * size
    assert (refitted.ids, refitted.history[-1].reversible) == (first.ids, False)


def test_nothing_that_a_gateway_serves_holds_replaced_content(gateway, tmp_path):
    client = gateway.client
    first = write_manifest(tmp_path / "a.jsonl", [*ROWS, {"id": "x", "text": SECRET}])
    job = client.wait(client.submit(first).id).id
    second = write_manifest(tmp_path / "b.jsonl", [{"id": "x", "text": "Nothing to see."}])
    job = client.wait(client.submit(second, add_to=job).id).id

    client.download(job, tmp_path / "out")

    assert holding(SECRET.encode(), files(tmp_path / "out")) == []
    [kept] = holding(SECRET.encode(), files(gateway.store / "jobs" / job / "result"))
    assert gateway.get(f"/api/jobs/{job}/files/{kept}").status_code == 404
    assert gateway.post(f"/api/jobs/{job}/history/1/undo").ok
    assert SECRET in gateway.get(f"/api/jobs/{job}/objects").text


def test_an_undo_brings_back_the_originals_of_a_job_that_was_deleted(gateway, tmp_path):
    client, card = gateway.client, photos(tmp_path / "card", "astronomy")
    first = client.wait(client.submit(card).id).id
    original = (card / "IMG_0.png").read_bytes()
    picture("cooking", 0).save(card / "IMG_0.png")
    second = client.wait(client.submit(card, add_to=first).id).id
    client.delete(first)

    assert original not in gateway.get(f"/api/jobs/{second}/export/zip").content
    assert gateway.post(f"/api/jobs/{second}/undo").ok
    assert original in gateway.get(f"/api/jobs/{second}/export/zip").content


def test_a_page_is_not_replaced_by_one_whose_pictures_are_out_of_reach(tmp_path):
    site, out = tmp_path / "site", tmp_path / "out"
    photos(site, "cooking", 3)

    def write_pages(remark):
        for number, row in enumerate(ROWS[:3]):
            page = f"<p>{row['text']} {remark} {number}</p><img src=IMG_{number}.png>"
            (site / f"{number}.html").write_text(page)

    write_pages("Before")
    with serving(site) as url:
        pages, options = (
            [f"{url}{number}.html" for number in range(3)],
            {"depth": 0, "delay": 0, "workers": 1},
        )
        mediakin.run(pages, out, **options)
        write_pages("After")
        (site / "IMG_0.png").unlink()
        for _ in range(2):
            mediakin.add(out, pages, cache=False, **options)
    result = mediakin.add(out, refit=True, workers=1)

    members = result.collection.objects(result.slots.tolist())
    assert ["After" in member.text for member in members] == [False, True, True]
    assert result.info.media["image"].objects == 3
    assert any(row.id == pages[0] and "did not replace" in row.reason for row in result.skipped)


def test_a_manifest_that_has_moved_without_its_pictures_takes_none_away(tmp_path):
    rows, out = topic_rows(tmp_path / "first", per_topic=2), tmp_path / "out"
    mediakin.run(write_manifest(tmp_path / "first" / "a.jsonl", rows), out, workers=1)
    result = mediakin.add(out, write_manifest(tmp_path / "moved" / "a.jsonl", rows), workers=1)
    assert (counts(result), result.info.media["image"].objects) == ((0, 0), 6)


def test_the_same_files_are_known_from_their_parent_and_whatever_their_names(tmp_path):
    card, out = photos(tmp_path / "b" / "DCIM", "cooking", 3), tmp_path / "out"
    for name, photo in zip("png", sorted(card.iterdir()), strict=True):
        photo.rename(card / f"{name}.png")
    mediakin.run(card, out, workers=1)
    assert counts(mediakin.add(out, shutil.copytree(card, tmp_path / "c" / "DCIM"), workers=1)) == (
        0,
        3,
    )
    assert counts(mediakin.add(out, tmp_path / "c", workers=1)) == (0, 3)


def test_no_name_keeps_a_word_that_only_replaced_objects_had(tmp_path):
    out = tmp_path / "out"
    marked = [row | {"text": f"Zorbulon. {row['text']}"} for row in ROWS[:4]]
    first = mediakin.run(
        write_manifest(tmp_path / "a.jsonl", marked + ROWS[4:]), out, k=3, workers=1
    )
    untouched = {it.name for it in first.clusters if "Zorbulon" not in it.name}
    assert len(untouched) == 2

    result = mediakin.add(out, write_manifest(tmp_path / "b.jsonl", ROWS[:4]), workers=1)

    assert untouched < {cluster.name for cluster in result.clusters}
    lowered = {name: content.lower() for name, content in files(out).items()}
    assert {name[:10] for name in holding(b"zorbulon", lowered)} == {"data/undo/"}


def test_what_format_1_kept_is_erased_before_the_first_download(gateway, tmp_path):
    client = gateway.client
    job = client.wait(
        client.submit(write_manifest(tmp_path / "a.jsonl", [*ROWS, {"id": "x", "text": SECRET}])).id
    ).id
    second = write_manifest(tmp_path / "b.jsonl", [{"id": "x", "text": "Nothing to see."}])
    job = client.wait(client.submit(second, add_to=job).id).id
    old = gateway.store / "jobs" / job / "result"
    (old / "data/undo/1/data/objects/00000.json").replace(old / "data/objects/00000.json")
    (old / "user/history.json").unlink()
    (old / "run.json").write_text(
        json.dumps(json.loads((old / "run.json").read_text()) | {"format_version": 1})
    )

    assert len(client.download(job, tmp_path / "out").ids) == len(ROWS) + 1
    assert holding(SECRET.encode(), files(tmp_path / "out")) == []


def test_a_download_is_whole_although_the_result_changes_meanwhile(gateway, tmp_path):
    client = gateway.client
    job = client.wait(client.submit(write_manifest(tmp_path / "a.jsonl", ROWS), k=3).id).id
    # Far more than the sockets hold, and before the memberships in the zip.
    (gateway.store / "jobs" / job / "result" / "data" / "bulk").write_bytes(bytes(50_000_000))
    with gateway.http.get(f"{gateway.url}/api/jobs/{job}/result.zip", stream=True) as download:
        start = download.raw.read(1_000_000)
        assert gateway.post(f"/api/jobs/{job}/edits", json={"kind": "merge", "clusters": [0, 1]}).ok
        archive = zipfile.ZipFile(io.BytesIO(start + download.raw.read()))
    assert np.load(archive.open("memberships.npy")).shape == (len(ROWS), 3)


def test_a_medium_may_go_with_the_last_object_that_had_it(tmp_path):
    out = tmp_path / "out"
    picture("cooking", 0).save(tmp_path / "photo.png")
    rows = [ROWS[0] | {"images": ["photo.png"]}, *ROWS[1:]]
    mediakin.run(write_manifest(tmp_path / "a.jsonl", rows), out, workers=1)

    for row in ROWS[:2]:
        mediakin.add(out, write_manifest(tmp_path / "b.jsonl", [row]), workers=1)
    result = mediakin.add(out, refit=True, workers=1)

    assert (list(result.info.media), len(result.search("stars", n=99))) == (["text"], len(ROWS))
