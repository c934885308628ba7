import io

import pandas as pd
from PIL import Image

from tests.support.collections import topic_rows
from tests.support.in_use import files, holding


def test_a_frame_goes_to_a_gateway_with_its_files_and_comes_back_typed(
    gateway, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(topic_rows(tmp_path / "shop", per_topic=2)).astype({"topic": "category"})
    paths = [f"shop/{names[0]}" for names in frame.images]
    frame["images"] = [Image.open(paths[0]).convert("RGB"), *paths[1:]]
    frame["price"] = frame.index / 2

    asked = {"k": 3, "preset": "classic", "idempotency_key": "a frame"}
    job = gateway.client.wait(gateway.client.submit(frame, **asked).id)

    assert gateway.client.submit(frame, **asked).id == job.id
    result = gateway.client.download(job.id, tmp_path / "out")
    assert (result.info.media["image"].objects, result.info.sources) == (6, ("DataFrame",))
    kept = ["id", "topic", "price"]
    pd.testing.assert_frame_equal(result.to_pandas()[kept], frame[kept])
    exported = gateway.get(f"/api/jobs/{job.id}/export/parquet").content
    back = pd.read_parquet(io.BytesIO(exported))[kept]
    pd.testing.assert_frame_equal(back, frame[kept], check_categorical=False)  # of their order


def test_a_frame_does_not_tell_where_the_working_folder_lies(gateway, tmp_path, monkeypatch):
    (here := tmp_path / "zq7private" / "project" / "work").mkdir(parents=True)
    monkeypatch.chdir(here)
    frame = pd.DataFrame(topic_rows(here / "shop", per_topic=2))
    paths = [f"shop/{names[0]}" for names in frame.images]
    (here / paths[1]).rename(here.parent / "above.png")
    frame["images"] = [Image.open(paths[0]), "../above.png", "missing.png", *paths[3:]]
    client = gateway.client

    job = client.wait(client.submit(frame, k=3, preset="classic").id).id

    assert client.info(job).media["image"].objects == 5
    frame.images[0].close()
    assert client.predict(job, {"image": paths[3]})[0].skipped == ()
    synced = client.wait(client.submit(frame[1:], add_to=job, sync=True).id).id
    report = client.info(synced).additions[-1].sync
    assert (report.gone, report.unchanged) == (("000",), 5)
    stored = files(gateway.store / "jobs")
    assert [name for name in stored if "zq7private" in name] == holding(b"zq7private", stored) == []


def test_a_frame_of_texts_can_be_submitted_again_with_its_key(gateway):
    texts = [row["text"] for row in topic_rows(per_topic=2)]
    job, again = (gateway.client.submit(texts, preset="classic", idempotency_key="b") for _ in "12")
    assert again.id == job.id
    gateway.client.wait(job.id)
    assert gateway.client.info(job.id).sources == ("list",)
