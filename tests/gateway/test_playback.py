import io

import av
import pytest
import requests

from tests.support.media import sound_bytes, tone


@pytest.fixture(scope="module")
def sounds(gateway):
    """A job's route. Its stored clips are gone, so each must be cut on demand."""
    folder = gateway.inputs / "tones"
    folder.mkdir()
    for number in range(4):
        (folder / f"{number}.wav").write_bytes(sound_bytes(tone(200 + 300 * number)))
    job = gateway.client.wait(gateway.client.submit("server:tones", k=1).id).id
    for clip in (gateway.store / "jobs" / job / "result" / "data" / "clips").iterdir():
        clip.unlink()
    return f"/api/jobs/{job}/explorer"


def clip_of(gateway, sounds, name):
    [view] = gateway.post(f"{sounds}/objects", json={"ids": [name, "unknown"]}).json()
    return view["items"][0]["clip"]


def test_any_recording_is_cut_on_demand_and_can_be_read_in_ranges(gateway, sounds):
    url = "/" + clip_of(gateway, sounds, "0")
    answer = gateway.get(url)
    assert answer.headers["Content-Type"] == "audio/mpeg"
    with av.open(io.BytesIO(answer.content)) as clip:
        assert max(frame.to_ndarray().max() for frame in clip.decode(audio=0)) > 0.3
    assert gateway.get(url, headers={"Range": "bytes=0-1"}).content == answer.content[:2]


def test_clips_and_thumbnails_need_the_token(gateway, sounds):
    for url in ("/" + clip_of(gateway, sounds, "0"), f"{sounds}/clusters/0/exemplars"):
        assert gateway.get(url).status_code == 200
        assert requests.get(gateway.url + url, timeout=60).status_code == 401


def test_a_file_that_has_gone_is_not_offered_and_one_that_has_changed_is_not_played(
    gateway, sounds
):
    (gateway.inputs / "tones" / "1.wav").unlink()
    assert clip_of(gateway, sounds, "1") == ""
    (gateway.inputs / "tones" / "2.wav").write_bytes(b"<html>")
    answer = gateway.get("/" + clip_of(gateway, sounds, "2"))
    assert (answer.status_code, "moved or changed" in answer.text) == (404, True)
