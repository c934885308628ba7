"""A model's life: published weights become an int8 graph once, which every process then opens."""

import hashlib
import logging
import os
import pkgutil
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.checksums import CHECKSUMS_FILE, is_intact, write_checksums
from mediakin.encoders.published import is_damaged
from mediakin.errors import MediakinError
from mediakin.settings import CacheSettings, from_environment

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

GRAPH_FILE = "model.onnx"
TENSORS_FILE = "weights.bin"
WEIGHTS_FILE = "model.safetensors"
TOKENIZER_FILE = "tokenizer.json"
# Raise this with any change in graphs/ that changes a graph's output.
GRAPHS_VERSION = 2

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OnnxModel:
    repository: str
    revision: str
    architecture: str  # "module:function" in graphs/, from published weights to a graph
    files: tuple[str, ...] = ()  # what is needed beside the weights, such as the tokenizer
    arguments: tuple[int, ...] = ()  # for that function, after the weights

    @property
    def fingerprint(self) -> str:
        # Spelt out, since it names built models and cached features, which must outlast a rename.
        values = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return hashlib.sha256(f"(Network({values}), {GRAPHS_VERSION})".encode()).hexdigest()[:16]

    def folder(self) -> Path:
        """Where the graph and its other files lie. They are built if missing or damaged."""
        models = from_environment(CacheSettings).cache / "models"
        folder = models / f"{self.repository.partition('/')[2]}-{self.fingerprint}"
        try:
            if not is_intact(folder, self._built_files):
                self._prepare(folder)
        except OSError as error:
            if self._predates_checksums(folder):  # and lies where none can be written
                return folder
            raise MediakinError(
                f"Cannot prepare {self.repository} ({error}): "
                "set MEDIAKIN_CACHE to a writable folder with free space"
            ) from error
        return folder

    def open(self) -> "OnnxSession":
        folder = self.folder()
        try:
            return OnnxSession(folder)
        # ONNX Runtime's errors have no base class but this.
        except Exception as error:
            cause = " ".join(str(error).split())
            raise MediakinError(
                f"Cannot load {folder} ({cause}): delete that folder, and it will be built again"
            ) from error

    def published(self, *others: str) -> Path:
        """The folder of its published files, with those that PyTorch needs."""
        from mediakin.encoders.hub import fetch

        names = [WEIGHTS_FILE, "config.json", *self.files, *others]
        return fetch(self.repository, self.revision, names)

    @property
    def _built_files(self) -> list[str]:
        return [GRAPH_FILE, TENSORS_FILE, *self.files]

    def _prepare(self, folder: Path) -> None:
        # This and the build's imports take longer than a built model takes to load.
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            from mediakin.encoders.hub import is_at_hand

            if is_intact(folder, self._built_files):
                return
            if self._predates_checksums(folder):
                # Only a new build rules out damage, but that is not worth a download.
                if not is_at_hand(self.repository, self.revision, [WEIGHTS_FILE, *self.files]):
                    write_checksums(folder, self._built_files)
                    return
            elif folder.exists():
                _log.warning("%s is damaged, and is built again.", folder)
            self._build(folder)

    def _predates_checksums(self, folder: Path) -> bool:
        """Whether an earlier version built the folder, and nothing shows it to be damaged."""
        if (folder / CHECKSUMS_FILE).exists() or not folder.exists():
            return False
        with suppress(Exception):
            OnnxSession(folder)
            return not any(is_damaged(self.repository, folder / name) for name in self.files)
        return False

    def _build(self, folder: Path) -> None:
        from safetensors import SafetensorError

        from mediakin.encoders.graphs.weights import Weights
        from mediakin.encoders.hub import fetch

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
        graph.save(unfinished / GRAPH_FILE, TENSORS_FILE)
        for name in self.files:
            shutil.copyfile(source / name, unfinished / name)
        write_checksums(unfinished, self._built_files)
        # File by file, since other processes may be opening those that are replaced.
        folder.mkdir(exist_ok=True)
        for name in [*self._built_files, CHECKSUMS_FILE]:
            (unfinished / name).replace(folder / name)
        shutil.rmtree(unfinished)


class OnnxSession:
    """A built graph, which has one output."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The graphs are fused as they are built, so optimising them would only slow the start.
        self._session = open_graph(folder / GRAPH_FILE, optimise=False)

    def __call__(self, given: NDArray[Any], **others: NDArray[Any]) -> NDArray[np.float32]:
        output: NDArray[np.float32] = self._session.run(None, {"input": given, **others})[0]
        return output


def open_graph(graph: Path | bytes, optimise: bool) -> "InferenceSession":
    """A session on one thread, since the executor runs a process for each core."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # failures are raised, and need not be printed as well
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
