import io
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest

from mediakin.encoders import catalogue
from mediakin.errors import MediakinError
from mediakin.medium import MEDIA
from mediakin.options import Preset
from tests.support.drawings import drawing
from tests.support.media import image_bytes


def modules_after(statement):
    script = (
        f"import sys; from mediakin.encoders import catalogue; {statement}; print(*sys.modules)"
    )
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize("preset", get_args(Preset))
@pytest.mark.parametrize("medium", MEDIA)
@pytest.mark.parametrize("english", [True, False])
def test_every_preset_has_an_encoder_for_every_medium(medium, preset, english):
    name = catalogue.encoder_name(medium, preset, english)
    info = catalogue.describe(name)
    assert (info.name, info.medium) == (name, medium)
    if preset != "classic":
        assert bool(info.image_columns) == (medium in ("image", "video"))
        assert ("multilingual" in name) == (medium == "text" and not english)


def test_no_two_encoders_share_a_fingerprint():
    fingerprints = {catalogue.describe(name).fingerprint for name in catalogue.DECLARATIONS}
    assert len(fingerprints) == len(catalogue.DECLARATIONS)


@pytest.mark.parametrize(
    ("name", "fingerprint", "sketch"),
    [
        ("minilm", "c5c7359d11493074", [0.015, 0.014, 0.035, 0.033, 0.018, 0.04]),
        ("minilm-multilingual", "117385fccf646fa9", [0.0, 0.02, 0.063, 0.026, 0.005, 0.031]),
        ("dinov2", "b3a2f180e11f813d", [-0.108, 0.037, -0.03, -0.081, -0.027, -0.074]),
    ],
)
def test_features_change_only_with_the_fingerprint(name, fingerprint, sketch):
    """If this fails, raise the encoder's version, lest old cached features mix with new ones."""
    info = catalogue.describe(name)
    text = "Tide tables. " + "The harbour froze early. " * 14 + "Nobody sailed until spring. " * 40
    content = text.encode() if info.medium == "text" else image_bytes(drawing("a house"))
    vector = catalogue.load(name).encode(io.BytesIO(content)).vectors.mean(axis=0)
    assert (info.fingerprint, info.width) == (fingerprint, len(vector))
    np.testing.assert_allclose(vector[:6], sketch, atol=0.015)  # processors round differently


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(MediakinError, match=r"'dino'.*dinov2"):
        catalogue.describe("dino")


def test_describing_loads_no_runtime():
    assert "onnxruntime" not in modules_after("[*map(catalogue.describe, catalogue.DECLARATIONS)]")


def test_a_built_model_loads_without_the_hub_or_the_builder():
    catalogue.load("minilm"), catalogue.load("dinov2")
    modules = modules_after("catalogue.load('minilm'); catalogue.load('dinov2')")
    assert "onnxruntime" in modules
    assert not modules & {"huggingface_hub", "onnx", "onnx_ir", "safetensors", "torch"}
