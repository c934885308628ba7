"""Models on PyTorch, in float32 and in batches. Only the `torch` extra can run them.

Nothing here runs code that comes with a model.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch.nn.functional import gelu, normalize

from mediakin.encoders.model_encoder import Output, Runner
from mediakin.errors import MediakinError

# Enough to fill a GPU, while a base-sized model's activations stay under a gigabyte.
BATCH = 64
Colours = tuple[float, float, float] | float

# Their bars and advice would garble the command's own display.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
logging.getLogger("sentence_transformers").setLevel(logging.ERROR)


def sentences(folder: Path, device: str, most_tokens: int) -> Runner:
    """With the pooling, further layers and default prompt that the folder names."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(
        str(folder), device=_usable(device), local_files_only=True, trust_remote_code=False
    ).float()
    if most_tokens < model.max_seq_length < np.inf:  # a static model has no limit, and takes none
        model.max_seq_length = most_tokens

    def run(texts: Sequence[str]) -> Iterator[Output]:
        with _running(device):  # it makes its own batches, of texts that are alike in length
            vectors = model.encode(list(texts), batch_size=BATCH, show_progress_bar=False)
        yield from vectors

    return run


def pictures(folder: Path, device: str, mean: Colours, deviation: Colours) -> Runner:
    """A CLIP-like model's image tower, or else a vision model's pooled output."""
    model = _model(folder, device)

    def forward(squares: Sequence[NDArray[np.uint8]]) -> Any:
        pixels = _pixels(squares, mean, deviation, device)
        output = getattr(model, "get_image_features", model)(pixel_values=pixels)
        pooled = getattr(output, "pooler_output", None)
        return output.last_hidden_state.mean(dim=1) if pooled is None else pooled

    return _in_batches(forward, device)


def phrases(folder: Path, device: str) -> Runner:
    """A CLIP-like model's text tower."""
    model = _model(folder, device)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    length = min(tokenizer.model_max_length, model.config.text_config.max_position_embeddings)
    # SigLIP reads its last position, so it needs the padding that it was trained with.
    padding = "max_length" if "siglip" in model.config.model_type else "longest"

    def forward(texts: Sequence[str]) -> Any:
        tokens = tokenizer(list(texts), padding=padding, truncation=True, max_length=length)
        tensors = tokens.convert_to_tensors("pt").to(device)
        return model.get_text_features(**tensors).pooler_output

    return _in_batches(forward, device)


def siglip(folder: Path, device: str, side: int) -> Runner:
    """As `graphs.siglip.build_image`."""
    from mediakin.encoders.graphs.siglip import PATCH, pick_positions

    tower = _model(folder, device, transformers.SiglipVisionModel)
    embeddings = next(part for part in tower.modules() if hasattr(part, "patch_embedding"))
    kept = pick_positions(np.arange(embeddings.num_positions), side // PATCH)
    embeddings.position_ids = torch.as_tensor(kept[None], device=device)
    return _in_batches(lambda batch: tower(_pixels(batch, 0.5, 0.5, device)).pooler_output, device)


def dinov2(folder: Path, device: str, _side: int) -> Runner:
    """As `graphs.dinov2.build`."""
    from mediakin.encoders.graphs.dinov2 import DEVIATION, MEAN

    model = _model(folder, device)

    def forward(squares: Sequence[NDArray[np.uint8]]) -> Any:
        tokens = model(_pixels(squares, MEAN, DEVIATION, device)).last_hidden_state
        return normalize(tokens[:, 0]) + normalize(tokens[:, 1:].mean(dim=1))

    return _in_batches(forward, device)


def whisper(folder: Path, device: str) -> Runner:
    """The inner layers' states, (layers, tokens, width), for spectrograms of any length.

    The library's own `forward` takes only 30 s, and would hear the padding.
    """
    encoder = _model(folder, device).encoder

    def forward(spectrograms: Sequence[Output]) -> list[Any]:
        lengths = np.array([each.shape[1] for each in spectrograms])
        padded = [np.pad(it, ((0, 0), (0, lengths.max() - it.shape[1]))) for it in spectrograms]
        frames = torch.as_tensor(np.stack(padded), device=device)
        is_sound = torch.as_tensor(np.arange(lengths.max()) < lengths[:, None], device=device)
        tokens = gelu(encoder.conv2(gelu(encoder.conv1(frames)) * is_sound[:, None])).mT
        states = [tokens + encoder.embed_positions.weight[: tokens.shape[1]]]
        mask = torch.where(is_sound[:, None, None, ::2], 0, -torch.inf)
        for layer in encoder.layers[:-1]:
            states.append(layer(states[-1], mask))
        inner = torch.stack(states[1:], dim=1)
        return [own[:, : (length + 1) // 2] for own, length in zip(inner, lengths, strict=True)]

    return _in_batches(forward, device)


@cache  # pictures, video and phrases share one copy
def _model(folder: Path, device: str, kind: Any = transformers.AutoModel) -> Any:
    model, found = kind.from_pretrained(
        folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
    )
    missing = sorted(found["missing_keys"])
    if any(key.startswith("pooler.") for key in missing):
        model.pooler = None  # a classifier's checkpoint has none, and it would be random
    if lacking := [key for key in missing if not key.startswith("pooler.") and "mask" not in key]:
        raise ValueError(f"its weights lack {lacking[0]}")
    with _running(device):
        return model.to(_usable(device)).eval()


def _pixels(squares: Sequence[Any], mean: Colours, deviation: Colours, device: str) -> Any:
    values = torch.as_tensor(np.stack(squares), device=device) / 255
    return ((values - values.new_tensor(mean)) / values.new_tensor(deviation)).permute(0, 3, 1, 2)


def _in_batches(forward: Callable[[Sequence[Any]], Any], device: str) -> Runner:
    def run(inputs: Sequence[Any]) -> Iterator[Output]:
        for start in range(0, len(inputs), BATCH):
            with _running(device), torch.inference_mode():
                outputs = [each.cpu().numpy() for each in forward(inputs[start : start + BATCH])]
            yield from outputs

    return run


@contextmanager
def _running(device: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise MediakinError(
            f"{device} is out of memory. Each worker process keeps its models there: "
            "lower --workers."
        ) from error


def _usable(device: str) -> str:
    try:
        torch.zeros(1, device=device)
    # A build without that kind of device raises any of these.
    except (AssertionError, RuntimeError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0][:120]
        raise MediakinError(
            f"PyTorch cannot use the device {device} ({cause}). Leave it out to use the CPU."
        ) from error
    return device
