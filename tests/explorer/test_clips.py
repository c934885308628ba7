import io

import av
import numpy as np
import pytest

import mediakin
from mediakin.explorer.clips import clip_store
from mediakin.explorer.sample import CLIPS
from mediakin.explorer.snapshot import take_snapshot
from mediakin.pipeline.job import Job, JobSpec
from mediakin.pipeline.task import Task
from mediakin.storage.store import Store
from mediakin_services.combiner.clips import store_clips
from tests.support.media import RATE, sound_bytes, tone

RECORDINGS = CLIPS["audio"][0] + 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sounds")
    for number in range(1, RECORDINGS):
        (folder / f"{number}.wav").write_bytes(sound_bytes(tone(200 * number)))
    late = np.concatenate([np.zeros(40 * RATE), tone(seconds=10)])
    (folder / "late.wav").write_bytes(sound_bytes(late))
    return folder


@pytest.fixture(scope="module")
def result(folder, tmp_path_factory):
    return mediakin.run(folder, tmp_path_factory.mktemp("result"), k=1, workers=1)


def clips(result):
    return {view.id: view.items[0].clip for view in take_snapshot(result).objects}


def test_every_bare_recording_can_be_heard_even_if_it_starts_with_silence(result):
    assert len(list(filter(None, clips(result).values()))) == RECORDINGS
    for key in clip_store(result).keys():  # noqa: SIM118
        with av.open(io.BytesIO(clip_store(result).read(key))) as clip:
            assert max(frame.to_ndarray().max() for frame in clip.decode(audio=0)) > 0.3


def test_stored_clips_are_reused_and_a_lost_input_costs_only_its_own(folder, result, tmp_path):
    before = clips(result)
    for recording in folder.iterdir():
        recording.unlink()
    next(clip_store(result).folder.iterdir()).unlink()
    store_clips(Task(Job.create(Store(tmp_path), JobSpec(())), unit=None), result)
    assert [clip for name, clip in clips(result).items() if clip != before[name]] == [""]
