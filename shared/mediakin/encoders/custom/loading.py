"""A user's model as an encoder: by its ONNX export if that will do, and else on PyTorch."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import msgspec
from PIL import Image

from mediakin.encoders.custom import exported
from mediakin.encoders.custom.files import ModelFiles
from mediakin.encoders.devices import check_pytorch
from mediakin.encoders.image import ImageEncoder
from mediakin.encoders.model_encoder import Runner
from mediakin.encoders.text import PASSAGE_TOKENS, TextEncoder
from mediakin.errors import MediakinError

_log = logging.getLogger(__name__)


class _Preprocessor(msgspec.Struct):
    image_mean: tuple[float, float, float]
    image_std: tuple[float, float, float]
    size: int | dict[str, int | None]
    crop_size: int | dict[str, int | None] | None = None

    @property
    def side(self) -> int:
        size = self.crop_size or self.size
        return size if isinstance(size, int) else min(filter(None, size.values()))


def measure_width(files: ModelFiles) -> int:
    with _explained(files):
        encoder = load_encoder(files)
        if isinstance(encoder, TextEncoder):
            return len(encoder.embed("width"))
        width = len(encoder.embed(Image.new("RGB", (1, 1), "grey")))
        if files.kind == "clip" and next(iter(load_phrases(files)(["width"]))).size != width:
            raise ValueError("its two towers differ in width")
        return width


def load_encoder(files: ModelFiles, device: str | None = None) -> TextEncoder | ImageEncoder:
    if device and not files.weights:
        _log.warning("%s has no weights for PyTorch, so it runs on the CPU.", files.source)
        device = None
    return _load_encoder(files, device)


@cache
def _load_encoder(files: ModelFiles, device: str | None) -> TextEncoder | ImageEncoder:
    with _explained(files):
        if files.kind == "text":
            return TextEncoder(_sentences(files, device))
        settings = _preprocessor(files)
        return ImageEncoder(_pictures(files, device, settings), settings.side)


def load_phrases(files: ModelFiles) -> Runner:
    with _explained(files):
        if graph := files.graph("text_"):
            return exported.phrases(files, graph, _preprocessor(files).side)
        _check_weights(files)
        from mediakin.encoders import pytorch

        return pytorch.phrases(files.fetch_weights() / files.towers, "cpu")


def _sentences(files: ModelFiles, device: str | None) -> Runner:
    if (graph := files.graph()) and not device:
        with suppress(exported.NeedsPyTorchError):
            return exported.sentences(files, graph, PASSAGE_TOKENS)
    _check_weights(files)
    from mediakin.encoders import pytorch

    return pytorch.sentences(files.fetch_weights(), device or "cpu", PASSAGE_TOKENS)


def _pictures(files: ModelFiles, device: str | None, settings: _Preprocessor) -> Runner:
    colours = settings.image_mean, settings.image_std
    if (graph := files.graph("vision_")) and not device:
        return exported.pictures(files, graph, *colours)
    _check_weights(files)
    from mediakin.encoders import pytorch

    return pytorch.pictures(files.fetch_weights() / files.towers, device or "cpu", *colours)


def _preprocessor(files: ModelFiles) -> _Preprocessor:
    nested = files.settings(f"{files.towers}processor_config.json").get("image_processor")
    settings = nested or files.settings(f"{files.towers}preprocessor_config.json")
    return msgspec.convert(settings, _Preprocessor)


def _check_weights(files: ModelFiles) -> None:
    """Before they are downloaded."""
    if not files.weights:
        raise ValueError("no file holds the whole model")
    check_pytorch(f"The encoder {files.source}")
    # The library would put a class of its own in that one's place, with partly random weights.
    if "AutoModel" in files.settings(f"{files.towers}config.json").get("auto_map", {}):
        raise MediakinError(
            f"The encoder {files.source} comes with code of its own, which mediakin does not run. "
            "Export it to ONNX, or give its vectors with --embedding-column."
        )


@contextmanager
def _explained(files: ModelFiles) -> Iterator[None]:
    try:
        yield
    except MediakinError:
        raise
    # The errors of ONNX Runtime and of `transformers` have no base class but this.
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise MediakinError(
            f"Cannot use the encoder in {files.source} ({cause}): it needs model.onnx or "
            "model.safetensors, and tokenizer.json or preprocessor_config.json"
        ) from error
