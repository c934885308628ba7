"""Tiny ONNX models in the layouts that users have, whose outputs can be told by eye."""

import json

import onnx

HEADER = '<ir_version: 10, opset_import: ["" : 20]> '
# Each token gives its id and its mask.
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
# A picture gives its mean colour, and a phrase the colour that it names.
CLIP_GRAPH = """
    clip (int64[1, N] input_ids, float[1, 3, 8, 8] pixel_values)
    => (float[1, 3] text_embeds, float[1, 3] image_embeds)
    <float[4, 3] colours = {0.01, 0.01, 0.01, 1, -1, -1, -1, 1, -1, -1, -1, 1},
     int64[1] axes = {1}> {
        words = Gather(colours, input_ids)
        text_embeds = ReduceSum<keepdims = 0>(words, axes)
        mean = GlobalAveragePool(pixel_values)
        image_embeds = Flatten(mean)
    }"""


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def export(folder, graph):
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(onnx.parser.parse_model(HEADER + graph), folder / "model.onnx")


def write_tokenizer(folder, *words):
    vocabulary = {word: number for number, word in enumerate(["?", *words])}
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"}
    tokenizer = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "Whitespace"}}
    write_json(folder / "tokenizer.json", tokenizer)


def write_preprocessor(folder, mean):
    settings = {"image_mean": mean, "image_std": [0.5] * 3, "size": {"height": 8, "width": 8}}
    write_json(folder / "preprocessor_config.json", settings)


def export_image(folder, mean):
    export(folder, IMAGE_GRAPH)
    write_preprocessor(folder, mean)
    return str(folder)


def export_clip(folder):
    export(folder / "onnx", CLIP_GRAPH)
    write_preprocessor(folder, [0.5] * 3)
    write_tokenizer(folder, "red", "green", "blue")
    write_json(folder / "config.json", {"model_type": "clip", "text_config": {}})
    return str(folder)
