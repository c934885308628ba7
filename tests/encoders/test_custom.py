import io
import json

import numpy as np
import onnx
import pytest
from PIL import Image

import mediakin
from mediakin.encoders import catalogue
from mediakin.errors import MediakinError
from tests.support.media import image_bytes

HEADER = '<ir_version: 10, opset_import: ["" : 20]> '
TEXT_GRAPH = """
    text (int64[1, N] input_ids, int64[1, N] attention_mask) => (float[1, N, 2] last_hidden_state)
    <int64[1] last = {2}> {
        ids = Unsqueeze(input_ids, last)
        mask = Unsqueeze(attention_mask, last)
        both = Concat<axis = 2>(ids, mask)
        last_hidden_state = Cast<to = 1>(both)
    }"""
IMAGE_GRAPH = """
    image (float[1, 3, 8, 8] pixel_values)
    => (float[1, 3, 8, 8] map, float[1, 3, 1, 1] pooler_output) {
        map = Neg(pixel_values)
        pooler_output = GlobalAveragePool(pixel_values)
    }"""


def export(folder, graph):
    folder.mkdir(exist_ok=True)
    onnx.save(onnx.parser.parse_model(HEADER + graph), folder / "model.onnx")


def export_image(folder, mean):
    export(folder, IMAGE_GRAPH)
    settings = {"image_mean": mean, "image_std": [0.5] * 3, "size": {"height": 8, "width": 8}}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings), encoding="utf-8")
    return str(folder)


def test_a_text_encoder_gives_the_mean_of_its_tokens(tmp_path):
    export(tmp_path, TEXT_GRAPH)
    model = {"type": "WordLevel", "vocab": {"?": 0, "one": 1, "two": 2}, "unk_token": "?"}
    tokenizer = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "Whitespace"}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    info = catalogue.describe(str(tmp_path))
    assert (info.medium, info.width, info.image_columns) == ("text", 2, 0)
    vectors = catalogue.load(info.name).encode(io.BytesIO(b"one two six six")).vectors
    np.testing.assert_allclose(vectors, [[0.6, 0.8]], rtol=1e-6)


def test_an_image_encoder_gets_pixels_as_its_preprocessor_says(tmp_path):
    info = catalogue.describe(export_image(tmp_path, mean=[0.4, 0.8, 0]))
    assert (info.medium, info.width, info.image_columns) == ("image", 3, 3)
    red = io.BytesIO(image_bytes(Image.new("RGB", (50, 30), "red")))
    vectors = catalogue.load(info.name).encode(red).vectors
    np.testing.assert_allclose(vectors, [[0.6, -0.8, 0]], atol=1e-6)


def test_an_encoder_of_the_same_width_is_not_taken_for_that_of_the_video_frames(tmp_path):
    export_image(tmp_path, mean=[0, 0, 0])
    export(
        tmp_path,
        """image (float[1, 3, 8, 8] pixel_values) => (float[1, 384] pooler_output) {
            flat = Flatten(pixel_values)
            pooler_output = Concat<axis = 1>(flat, flat)
        }""",
    )
    assert catalogue.describe(str(tmp_path)).width == catalogue.describe("dinov2").width
    assert not catalogue.see_alike(str(tmp_path), "dinov2-video")
    assert catalogue.see_alike("dinov2", "dinov2-video")


def test_a_run_uses_the_encoder_for_its_medium(tmp_path):
    encoder = export_image(tmp_path / "encoder", mean=[0.5] * 3)
    (tmp_path / "in").mkdir()
    for colour in ("red", "darkred", "blue", "navy"):
        Image.new("RGB", (40, 40), colour).save(tmp_path / "in" / f"{colour}.png")

    result = mediakin.run(tmp_path / "in", tmp_path / "out", k=2, encoders=[encoder], workers=1)

    cluster = dict(zip(result.ids, result.labels, strict=True))
    assert result.features("image").shape == (4, 3)
    assert cluster["red"] == cluster["darkred"] != cluster["blue"] == cluster["navy"]


def test_the_fingerprint_follows_the_files_and_not_the_folder(tmp_path):
    means = {"first": [0, 0, 1], "copy": [0, 0, 1], "other": [1, 0, 0]}
    first, copy, other = (
        catalogue.describe(export_image(tmp_path / name, mean)).fingerprint
        for name, mean in means.items()
    )
    assert first == copy != other


@pytest.mark.parametrize("graph", [None, TEXT_GRAPH, IMAGE_GRAPH])
def test_an_incomplete_folder_gets_one_line(tmp_path, graph):
    if graph:
        export(tmp_path, graph)
    with pytest.raises(MediakinError, match=r"^Cannot use the encoder in .* it needs model\.onnx"):
        catalogue.describe(str(tmp_path))
