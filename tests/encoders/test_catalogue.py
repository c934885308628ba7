import subprocess
import sys
from typing import get_args

import pytest

from mediakin.encoders import catalogue, published
from mediakin.errors import MediakinError
from mediakin.medium import MEDIA
from mediakin.options import Preset
from mediakin_services.audio_clusterer import whisper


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


def test_every_download_has_a_digest():
    models = {catalogue.describe(name).model for name in catalogue.DECLARATIONS}
    models |= {each.repository for each in (whisper.BASE, whisper.SMALL)}
    assert models - {"classic"} == published.DIGESTS.keys()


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
