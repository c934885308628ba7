from types import SimpleNamespace

import pytest
from PIL import Image

from tests.encoders import outputs

ALWAYS_BICUBIC = SimpleNamespace(Resampling=SimpleNamespace(BILINEAR=Image.Resampling.BICUBIC))


@pytest.mark.parametrize("name", outputs.NAMES)
def test_an_encoders_output_changes_only_with_its_fingerprint(name):
    expected = outputs.stored(name)
    assert expected, outputs.__doc__
    changes = outputs.changes(outputs.measure(name), expected)
    assert not changes, "Raise the encoder's version, or cached features will mix with new ones."


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("minilm", "mediakin.encoders.text.PASSAGE_TOKENS", 48),
        ("dinov2", "mediakin.encoders.image.Image", ALWAYS_BICUBIC),
        ("whisper", "mediakin.encoders.audio._PEAK", 0.45),
        ("dinov2-video", "mediakin.encoders.video.MOTION_WEIGHT", 0.55),
        ("classic-audio", "mediakin.encoders.classic.audio._LOW_HERTZ", 80),
    ],
)
def test_a_small_change_is_noticed(monkeypatch, name, setting, value):
    monkeypatch.setattr(setting, value)
    assert outputs.changes(outputs.measure(name), outputs.stored(name))
