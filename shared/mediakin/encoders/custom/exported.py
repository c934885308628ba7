"""Running a model that was exported to ONNX, as Optimum and sentence-transformers export it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.custom.files import ModelFiles
from mediakin.encoders.model_encoder import Output, Runner, one_by_one
from mediakin.encoders.onnx_model import TOKENIZER_FILE, open_graph
from mediakin.encoders.phrases import END_MARK, TOKENS
from mediakin.encoders.tokens import Tokenizer

CLIP_TOKENS = 77
Pooling = Callable[[Output], Output]  # from (tokens, width) to (width,)
# By their names in sentence-transformers, since version 6 and before it.
_POOLINGS: dict[tuple[str, str], Pooling] = {
    ("mean", "mean_tokens"): lambda tokens: tokens.mean(axis=0),
    ("cls", "cls_token"): lambda tokens: tokens[0],
    ("lasttoken", "lasttoken"): lambda tokens: tokens[-1],
    ("max", "max_tokens"): lambda tokens: tokens.max(axis=0),
}


class NeedsPyTorchError(Exception):
    """The graph is only a part of the model."""


class _Graph:
    """Gives the first of the `pooled` outputs that the graph has, or else pools its tokens."""

    def __init__(self, file: Path, pooled: list[str]) -> None:
        self._session = open_graph(file, optimise=True)
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = [output.name for output in self._session.get_outputs()]
        self.output = next((name for name in pooled if name in outputs), outputs[0])
        self.pooling = _POOLINGS["mean", "mean_tokens"]

    def __call__(self, ids: NDArray[np.int64], **others: NDArray[Any]) -> Output:
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
            **others,
        }
        feed = {name: array for name, array in offered.items() if name in self._inputs}
        output = np.asarray(self._session.run([self.output], feed)[0], np.float32)
        return self.pooling(output[0]) if output.ndim == 3 else output


def sentences(files: ModelFiles, graph_file: str, most_tokens: int) -> Runner:
    pooled = ["sentence_embedding", "text_embeds"]
    graph = _Graph(files.fetch_graph(graph_file), pooled)
    if graph.output not in pooled:
        graph.pooling = _pooling(files)
    settings = files.settings("config_sentence_transformers.json")
    prompt = settings.get("prompts", {}).get(settings.get("default_prompt_name"), "")
    limit = files.settings("sentence_bert_config.json").get("max_seq_length") or most_tokens
    tokenizer, limit = _tokenizer(files), min(limit, most_tokens)
    return one_by_one(lambda text: graph(tokenizer.encode(prompt + text, limit)))


def pictures(files: ModelFiles, graph_file: str, mean: Any, deviation: Any) -> Runner:
    graph = _Graph(files.fetch_graph(graph_file), ["image_embeds", "pooler_output"])
    no_words = np.zeros((1, 1), np.int64)  # for a graph that holds both towers

    def run(square: NDArray[np.uint8]) -> Output:
        values = (square / 255 - mean) / deviation
        return graph(no_words, pixel_values=values.transpose(2, 0, 1)[None].astype(np.float32))

    return one_by_one(run)


def phrases(files: ModelFiles, graph_file: str, side: int) -> Runner:
    graph = _Graph(files.fetch_graph(graph_file), ["text_embeds", "pooler_output"])
    no_picture = np.zeros((1, 3, side, side), np.float32)
    config = files.settings("config.json")
    if "siglip" in config.get("model_type", ""):
        # It reads its last position, so it needs the padding that it was trained with.
        is_second = "gemma" in files.settings("tokenizer_config.json")["tokenizer_class"].lower()
        length, pad_id = TOKENS, 0 if is_second else END_MARK
    else:
        length, pad_id = config["text_config"].get("max_position_embeddings", CLIP_TOKENS), None
    tokenizer = _tokenizer(files)
    return one_by_one(
        lambda text: graph(tokenizer.encode(text, length, pad_id), pixel_values=no_picture)
    )


def _tokenizer(files: ModelFiles) -> Tokenizer:
    return Tokenizer(files.fetch([TOKENIZER_FILE]) / TOKENIZER_FILE)


def _pooling(files: ModelFiles) -> Pooling:
    """The one that sentence-transformers would apply, if that is all that it would do."""
    modules = {it["type"].rpartition(".")[2]: it["path"] for it in files.settings("modules.json")}
    settings = files.settings(f"{modules.get('Pooling', '1_Pooling')}/config.json")
    switched_on = [key for key, on in settings.items() if key.startswith("pooling_mode_") and on]
    mode = settings.get("pooling_mode") or "".join(switched_on).removeprefix("pooling_mode_")
    found = [pooling for names, pooling in _POOLINGS.items() if (mode or "mean") in names]
    if not found or modules.keys() - {"Transformer", "Pooling", "Normalize"}:
        raise NeedsPyTorchError
    return found[0]
