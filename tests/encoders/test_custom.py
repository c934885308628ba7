import io
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import mediakin
from mediakin.encoders import catalogue
from mediakin.errors import MediakinError
from tests.support.exports import (
    IMAGE_GRAPH,
    TEXT_GRAPH,
    export,
    export_clip,
    export_image,
    write_json,
    write_tokenizer,
)
from tests.support.media import image_bytes, video_bytes

ON_THE_HUB = "hf:Xenova/all-MiniLM-L6-v2"


def test_a_text_encoder_gives_the_mean_of_its_tokens(tmp_path):
    export(tmp_path, TEXT_GRAPH)
    write_tokenizer(tmp_path, "one", "two")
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


@pytest.mark.parametrize(
    ("pooling", "prompt", "expected"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, None, [1, 1]),
        ({"pooling_mode": "lasttoken"}, None, [0, 1]),
        ({"pooling_mode": "cls"}, "topic", [2, 1]),
    ],
)
def test_an_export_is_pooled_and_prompted_as_its_settings_say(tmp_path, pooling, prompt, expected):
    export(tmp_path / "onnx", TEXT_GRAPH)
    write_tokenizer(tmp_path, "one", "two")
    write_json(tmp_path / "1_Pooling/config.json", pooling)
    prompts = {"prompts": {"topic": "two "}, "default_prompt_name": prompt}
    write_json(tmp_path / "config_sentence_transformers.json", prompts)
    vector = catalogue.load(str(tmp_path)).embed("one two six")
    np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), rtol=1e-6)


def test_an_export_that_lacks_a_layer_of_its_model_is_refused(tmp_path):
    export(tmp_path / "onnx", TEXT_GRAPH)
    write_tokenizer(tmp_path, "one")
    write_json(tmp_path / "modules.json", [{"type": "models.Dense", "path": "2_Dense"}])
    with pytest.raises(MediakinError, match="no file holds the whole model"):
        catalogue.describe(str(tmp_path))


def test_a_model_from_the_hub_is_pinned_and_gives_its_published_vectors():
    (name,) = catalogue.pinned([ON_THE_HUB]).values()
    info = catalogue.describe(name)
    assert (info.name, info.width, len(info.revision)) == (ON_THE_HUB, 384, 40)
    text = "The harbour froze, and nobody sailed."
    assert catalogue.load(name).embed(text) @ catalogue.load("minilm").embed(text) > 0.98


@pytest.mark.skipif(bool(find_spec("torch")), reason="is about the plain install")
def test_what_needs_pytorch_says_so_before_any_weights_are_fetched(tmp_path):
    hint = r"needs PyTorch: pip install .mediakin\[torch\]"
    with pytest.raises(MediakinError, match=hint):
        catalogue.pinned(["hf:intfloat/e5-small-v2"])
    with pytest.raises(MediakinError, match=hint):
        mediakin.run(tmp_path, tmp_path / "out", device="cuda")


def test_wrong_names_are_refused(tmp_path):
    with pytest.raises(MediakinError, match="is not a repository"):
        catalogue.pinned(["hf:../../models"])
    with pytest.raises(MediakinError, match=r"Both dinov2 and .* encode image"):
        catalogue.pinned(["dinov2", export_image(tmp_path, [0, 0, 0])])


def test_a_clip_like_model_finds_pictures_and_video_by_words_until_it_changes(tmp_path):
    encoder = export_clip(tmp_path / "encoder")
    (tmp_path / "in").mkdir()
    for colour in ("red", "darkred", "blue", "navy"):
        Image.new("RGB", (40, 40), colour).save(tmp_path / "in" / f"{len(colour)}{colour[0]}.png")
    frame = Image.new("RGB", (64, 48), "lime")
    frame.paste("green", (0, 0, 30, 48))
    (tmp_path / "in" / "film.mp4").write_bytes(video_bytes([frame] * 10))

    result = mediakin.run(tmp_path / "in", tmp_path / "out", k=2, encoders=[encoder], workers=1)

    assert result.features("video").shape[1] < 100
    assert {hit.id for hit in result.search("blue", n=2)} == {"4b", "4n"}
    assert result.search("green")[0].id == "film"
    write_json(tmp_path / "encoder" / "config.json", {"text_config": {}})
    Image.new("RGB", (40, 40), "pink").save(tmp_path / "pink.png")
    with pytest.raises(MediakinError, match="has changed since"):
        mediakin.add(tmp_path / "out", tmp_path / "pink.png", workers=1)
    shutil.rmtree(encoder)
    assert mediakin.load(tmp_path / "out").search(like=["4b"])[0].id == "4n"
