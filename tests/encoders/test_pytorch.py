"""The `torch` extra, on the CPU. `python3 bootstrap.py test-torch` installs it and runs these."""

import io

import numpy as np
import pytest
from PIL import Image

import mediakin
from mediakin.encoders import catalogue
from mediakin.encoders.custom.files import find_model
from mediakin.encoders.custom.loading import load_phrases
from mediakin.encoders.model_encoder import unit_vectors
from mediakin.encoders.phrases import SIGLIP_TEXT
from mediakin.errors import MediakinError
from tests.encoders.graphs import references
from tests.support.collections import topic_rows, write_manifest
from tests.support.embeddings import same_partition
from tests.support.exports import write_json, write_preprocessor, write_tokenizer
from tests.support.media import (
    image_bytes,
    knocks,
    moving_ball,
    scene,
    sound_bytes,
    tone,
    video_bytes,
)

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
sentence_transformers = pytest.importorskip("sentence_transformers")

TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def contents(medium):
    """Of different lengths, so that a batch is padded."""
    if medium == "text":
        return [text.encode() for text in references.TEXTS]
    if medium == "image":
        return [image_bytes(picture) for picture in references.pictures(224)[:2]]
    if medium == "audio":
        return [sound_bytes(tone(300, 0.51)), sound_bytes(knocks(0)), sound_bytes(tone(900, 3))]
    return [video_bytes(moving_ball(lambda time: (time, 0.5), 10, scene(0, (160, 120))))]


@pytest.mark.parametrize(
    ("name", "least"),
    [("minilm", 0.98), ("siglip-160", 0.97), ("dinov2-video", 0.92), ("whisper", 0.97)],
)
def test_a_presets_model_gives_in_a_batch_what_it_gives_alone_and_in_int8(name, least):
    items = contents(catalogue.describe(name).medium)
    encoder = catalogue.load(name, device="cpu")
    batch = encoder.encode_prepared([encoder.prepare(io.BytesIO(item)) for item in items])
    for item, together in zip(items, batch, strict=True):
        alone, int8 = (it.encode(io.BytesIO(item)) for it in (encoder, catalogue.load(name)))
        np.testing.assert_allclose(together.vectors, alone.vectors, atol=1e-5)
        lengths = np.linalg.norm(together.vectors, axis=1) * np.linalg.norm(int8.vectors, axis=1)
        assert ((together.vectors * int8.vectors).sum(axis=1) / lengths).min() > least
        np.testing.assert_array_equal(together.spans, int8.spans)


def test_a_run_on_a_device_keeps_its_features_apart_and_skips_only_the_bad_item(tmp_path):
    rows = topic_rows(tmp_path, per_topic=4)
    (tmp_path / "cut.png").write_bytes(image_bytes(scene(0, (80, 80)))[:60])
    rows[0]["images"].append("cut.png")
    manifest = write_manifest(tmp_path / "items.jsonl", rows)
    int8, device = (
        mediakin.run(manifest, tmp_path / str(it), k=3, preset="fast", workers=1, device=it)
        for it in (None, "cpu")
    )
    assert device.info.items_from_cache == 0
    assert device.skipped == int8.skipped != []
    assert same_partition(device.labels, int8.labels)
    for medium in ("text", "image"):
        cosines = (device.features(medium) * int8.features(medium)).sum(axis=1)
        assert 0.85 < cosines.min() <= cosines.max() < 0.9999


def test_a_device_that_is_not_there_gets_one_line():
    with pytest.raises(MediakinError, match=r"^PyTorch cannot use the device cuda:99 \(.*CPU\.$"):
        catalogue.load("minilm", device="cuda:99")


def test_a_model_from_the_hub_gives_its_published_vectors():
    encoder = catalogue.load("hf:sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    published = references.reference("sentences", "minilm")
    ours = np.array([encoder.embed(text) for text in references.TEXTS])
    assert ((ours * published).sum(axis=1) / np.linalg.norm(published, axis=1)).min() > 0.9999


def test_the_text_tower_of_a_siglip_model_gives_its_published_vectors():
    files = find_model(f"hf:{SIGLIP_TEXT.repository}@{SIGLIP_TEXT.revision}")
    ours = unit_vectors(load_phrases(files)(list(references.SUBJECTS)))
    published = unit_vectors(references.reference("phrases", "siglip"))
    assert (ours * published).sum(axis=1).min() > 0.9999


def save_tokenizer(folder):
    write_tokenizer(folder, "red", "blue")
    file = str(folder / "tokenizer.json")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=file, pad_token="?")
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    tokenizer.save_pretrained(folder)
    return tokenizer


def test_a_folder_of_sentence_transformers_keeps_its_pooling_and_further_layers(tmp_path):
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    transformers.BertModel(transformers.BertConfig(vocab_size=3, **TINY)).save_pretrained(tmp_path)
    save_tokenizer(tmp_path)
    modules = [Transformer(str(tmp_path)), Pooling(16, "cls"), Dense(16, 5)]
    model = sentence_transformers.SentenceTransformer(modules=modules)
    model.save(str(tmp_path / "saved"), create_model_card=False)
    ours = catalogue.load(str(tmp_path / "saved")).embed("red blue")
    np.testing.assert_allclose(ours, model.encode("red blue", normalize_embeddings=True), atol=1e-6)


@pytest.mark.parametrize("within", ["", "0_CLIPModel"])
def test_both_towers_of_a_clip_model_give_the_librarys_vectors(tmp_path, within):
    text = {"vocab_size": 3, "eos_token_id": 2, "bos_token_id": 1, "pad_token_id": 0, **TINY}
    vision = {"image_size": 8, "patch_size": 4, **TINY}
    config = transformers.CLIPConfig(text_config=text, vision_config=vision, projection_dim=6)
    (model := transformers.CLIPModel(config).eval()).save_pretrained(tmp_path / within)
    write_preprocessor(tmp_path / within, [0.5] * 3)
    save_tokenizer(tmp_path / within)
    red = torch.tensor([1.0, -1, -1])[None, :, None, None].expand(1, 3, 8, 8)
    with torch.no_grad():
        expected = model(input_ids=torch.tensor([[1, 2]]), pixel_values=red)

    (name,) = catalogue.pinned([str(tmp_path)]).values()

    picture = catalogue.load(name).embed(Image.new("RGB", (20, 30), "red"))
    phrases = catalogue.text_tower(name).embed(["red blue", "red red red blue"])
    np.testing.assert_allclose(picture, expected.image_embeds[0], atol=1e-5)
    np.testing.assert_allclose(phrases[0], expected.text_embeds[0], atol=1e-5)


def test_a_classifiers_checkpoint_gets_no_random_layer(tmp_path):
    config = transformers.ViTConfig(image_size=8, patch_size=4, **TINY)
    (model := transformers.ViTForImageClassification(config).eval()).save_pretrained(tmp_path)
    write_preprocessor(tmp_path, [0.5] * 3)
    expected = model.vit(torch.ones(1, 3, 8, 8))[0].mean(dim=1)[0].detach().numpy()
    ours = catalogue.load(str(tmp_path)).embed(Image.new("RGB", (8, 8), "white"))
    np.testing.assert_allclose(ours, expected / np.linalg.norm(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("config.json", {"model_type": "own", "auto_map": {"AutoModel": "own.Model"}}),
        ("modules.json", [{"idx": 0, "name": "0", "path": "", "type": "own.Model"}]),
    ],
)
def test_a_models_own_code_is_not_run(tmp_path, file, content):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", encoding="utf-8")
    (tmp_path / "model.safetensors").touch()
    write_json(tmp_path / file, content)
    with pytest.raises(MediakinError, match=r"code of its own|third-party code|own\.Model"):
        catalogue.pinned([str(tmp_path)])
    assert not (tmp_path / "ran").exists()
