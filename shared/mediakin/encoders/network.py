"""A model's life: published weights become an int8 graph once, which every process then opens."""

import logging
import os
import pkgutil
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.declaration import fingerprint
from mediakin.errors import MediakinError
from mediakin.settings import CacheSettings, from_environment

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Runner = Callable[[NDArray[Any]], NDArray[np.float32]]

GRAPH_FILE = "model.onnx"
WEIGHTS_FILE = "model.safetensors"
TOKENIZER_FILE = "tokenizer.json"
# Raise this with any change in graphs/ that changes a graph's output.
GRAPHS_VERSION = 2

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Network:
    repository: str
    revision: str
    architecture: str  # "module:function" in graphs/, from published weights to a graph
    files: tuple[str, ...] = ()  # what is needed beside the weights, such as the tokenizer
    arguments: tuple[int, ...] = ()  # for that function, after the weights

    @property
    def fingerprint(self) -> str:
        return fingerprint(self, GRAPHS_VERSION)

    def folder(self) -> Path:
        """Where the graph and its other files lie. They are built first if need be."""
        models = from_environment(CacheSettings).cache / "models"
        folder = models / f"{self.repository.partition('/')[2]}-{self.fingerprint}"
        try:
            if not folder.exists():
                self._build(folder)
        except OSError as error:
            raise MediakinError(
                f"Cannot prepare {self.repository} ({error}): "
                "set MEDIAKIN_CACHE to a writable folder with free space"
            ) from error
        return folder

    def open(self) -> "Session":
        folder = self.folder()
        try:
            return Session(folder / GRAPH_FILE)
        # ONNX Runtime's errors have no base class but this.
        except Exception as error:
            cause = " ".join(str(error).split())
            raise MediakinError(
                f"Cannot load {folder} ({cause}): delete that folder, and it will be built again"
            ) from error

    def _build(self, folder: Path) -> None:
        # These take longer to import than a built model takes to load.
        from filelock import FileLock
        from safetensors import SafetensorError

        from mediakin.encoders.graphs.weights import Weights
        from mediakin.encoders.hub import fetch

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if folder.exists():
                return
            source = fetch(self.repository, self.revision, [WEIGHTS_FILE, *self.files])
            _log.info("Preparing %s for its first use", self.repository)
            unfinished = Path(f"{folder}.unfinished")  # a killed build's files are overwritten
            unfinished.mkdir(exist_ok=True)
            build = pkgutil.resolve_name(f"mediakin.encoders.graphs.{self.architecture}")
            try:
                graph = build(Weights.open(source / WEIGHTS_FILE), *self.arguments)
            except SafetensorError as error:
                raise MediakinError(
                    f"{(source / WEIGHTS_FILE).resolve()} is damaged or another model's "
                    f"({error}): delete it and try again"
                ) from error
            graph.save(unfinished / GRAPH_FILE)
            for name in self.files:
                shutil.copyfile(source / name, unfinished / name)
            unfinished.rename(folder)


class Session:
    """A built graph, which has one input and one output."""

    def __init__(self, path: Path) -> None:
        # The graphs are fused as they are built, so optimising them would only slow the start.
        self._session = open_graph(path, optimise=False)

    def __call__(self, given: NDArray[Any]) -> NDArray[np.float32]:
        output: NDArray[np.float32] = self._session.run(None, {"input": given})[0]
        return output


def open_graph(path: Path, optimise: bool) -> "InferenceSession":
    """A session on one thread, since the executor runs a process for each core."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # failures are raised, and need not be printed as well
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def unit_vector(output: NDArray[np.float32]) -> NDArray[np.float32]:
    """A graph's output of (1, width) as a vector of length 1."""
    vector: NDArray[np.float32] = output[0] / np.linalg.norm(output)
    return vector
