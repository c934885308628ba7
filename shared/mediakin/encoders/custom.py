"""A user's own text or image encoder: a folder in the layout of Hugging Face's ONNX exports."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mediakin.encoders import image, text
from mediakin.encoders.base import Encoder
from mediakin.encoders.declaration import Declaration, EncoderInfo, fingerprint
from mediakin.encoders.onnx_model import GRAPH_FILE, TOKENIZER_FILE, open_graph
from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.objects import content_digest

PREPROCESSOR_FILE = "preprocessor_config.json"


class _Preprocessor(msgspec.Struct):
    image_mean: tuple[float, float, float]
    image_std: tuple[float, float, float]
    size: int | dict[str, int]
    crop_size: int | dict[str, int] | None = None

    @property
    def side(self) -> int:
        size = self.crop_size or self.size
        return size if isinstance(size, int) else min(size.values())


class _ExportedGraph:
    """Gives the first of the `pooled` outputs that the graph has, or else its tokens' mean."""

    def __init__(self, folder: Path, pooled: list[str]) -> None:
        self._session = open_graph(folder / GRAPH_FILE, optimise=True)
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = next((name for name in pooled if name in outputs), outputs[0])

    def __call__(self, **offered: NDArray[Any]) -> NDArray[np.float32]:
        feed = {name: array for name, array in offered.items() if name in self._inputs}
        output = self._session.run([self._output], feed)[0]
        if output.ndim == 3:
            output = output.mean(axis=1)
        return np.asarray(output, np.float32).reshape(1, -1)


def declare(folder: Path) -> Declaration:
    """Run the encoder once, which proves the folder usable and tells its width."""
    medium: Medium = "image" if (folder / PREPROCESSOR_FILE).exists() else "text"
    try:
        encoder, width = _image_encoder(folder) if medium == "image" else _text_encoder(folder)
        digests = [_digest(path) for path in sorted(folder.iterdir()) if path.is_file()]
    # ONNX Runtime's errors have no base class but this.
    except Exception as error:
        raise MediakinError(
            f"Cannot use the encoder in {folder} ({' '.join(str(error).split())}): "
            f"it needs {GRAPH_FILE}, and {TOKENIZER_FILE} or {PREPROCESSOR_FILE}"
        ) from error
    revision = fingerprint(digests)
    digest = fingerprint(revision, (image if medium == "image" else text).FEATURES_VERSION)
    columns = width if medium == "image" else 0
    info = EncoderInfo(
        str(folder), medium, str(folder), revision, width, digest, image_columns=columns
    )
    return Declaration(info, lambda: encoder)


def _text_encoder(folder: Path) -> tuple[Encoder, int]:
    graph = _ExportedGraph(folder, ["sentence_embedding", "text_embeds"])

    def run(ids: NDArray[np.int64]) -> NDArray[np.float32]:
        ones, zeros = np.ones_like(ids), np.zeros_like(ids)
        return graph(input_ids=ids, attention_mask=ones, token_type_ids=zeros)

    encoder = text.TextEncoder(run, folder / TOKENIZER_FILE)
    return encoder, len(encoder.embed("width"))


def _image_encoder(folder: Path) -> tuple[Encoder, int]:
    graph = _ExportedGraph(folder, ["image_embeds", "pooler_output"])
    settings = msgspec.json.decode((folder / PREPROCESSOR_FILE).read_bytes(), type=_Preprocessor)

    def run(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        values = (pixels / 255 - settings.image_mean) / settings.image_std
        return graph(pixel_values=values.transpose(2, 0, 1)[None].astype(np.float32))

    black = np.zeros((settings.side, settings.side, 3), np.uint8)
    return image.ImageEncoder(run, settings.side), run(black).size


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return content_digest(file)
