"""Which files a user's model has, and what their names and settings tell about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec

from mediakin.encoders.custom import Kind
from mediakin.encoders.declaration import fingerprint
from mediakin.encoders.onnx_model import TOKENIZER_FILE
from mediakin.errors import MediakinError
from mediakin.objects import content_digest
from mediakin.settings import CacheSettings, from_environment

HUB = "hf:"
# A model's own files lie at its top, under onnx/, or in a module's folder such as 1_Pooling/.
_OWN = re.compile(r"(onnx/|(\w+_)?\d+_\w+/)?[^/.][^/]*")
_SETTINGS = re.compile(r".*\.(json|txt|model|jinja)")
_PREPROCESSORS = ("preprocessor_config.json", "processor_config.json")


@dataclass(frozen=True)
class ModelFiles:
    source: str
    revision: str
    names: tuple[str, ...]
    folder: Path | None  # None for files that are downloaded as they are needed

    @cached_property
    def towers(self) -> str:
        """The folder of the model proper, which sentence-transformers puts apart for CLIP."""
        found = (name for name in self.names if name.rpartition("/")[2] in _PREPROCESSORS)
        return min((name[: name.rfind("/") + 1] for name in found), key=len, default="")

    @property
    def kind(self) -> Kind:
        if not any(self.towers + name in self.names for name in _PREPROCESSORS):
            return "text"
        if "text_config" not in self.settings(f"{self.towers}config.json"):
            return "image"
        # An export may hold the image tower alone.
        tokenizers = (self.towers + name for name in (TOKENIZER_FILE, "tokenizer_config.json"))
        return "clip" if any(name in self.names for name in tokenizers) else "image"

    def graph(self, tower: str = "") -> str | None:
        """The ONNX file to run: that of one tower alone, if there is one."""
        candidates = (f"{at}{part}model.onnx" for part in (tower, "") for at in ("", "onnx/"))
        return next((name for name in candidates if name in self.names), None)

    @property
    def weights(self) -> list[str]:
        """For PyTorch. Of each folder, the older pickled ones only if it has no others."""
        safe = [
            name for name in self.names if re.fullmatch(r"(.*/)?model[-\w]*\.safetensors", name)
        ]
        covered = {name.rpartition("/")[0] for name in safe}
        return safe + [
            name
            for name in self.names
            if re.fullmatch(r"(.*/)?pytorch_model[-\w]*\.bin", name)
            and name.rpartition("/")[0] not in covered
        ]

    def settings(self, name: str) -> Any:
        """A JSON file's content, or nothing."""
        if name not in self.names:
            return {}
        return msgspec.json.decode((self.fetch([name]) / name).read_bytes())

    def fetch_graph(self, graph: str) -> Path:
        """With the files that hold its tensors, if it is too large to hold them itself."""
        beside = (name for name in self.names if name.startswith("onnx/") and ".onnx" not in name)
        own = [name for name in self.names if name.startswith(graph)]
        return self.fetch([*own, *beside]) / graph

    def fetch_weights(self) -> Path:
        settings = (name for name in self.names if _SETTINGS.fullmatch(name))
        return self.fetch([*self.weights, *settings])

    def fetch(self, names: Sequence[str]) -> Path:
        """The folder in which these files lie."""
        if self.folder:
            return self.folder
        from mediakin.encoders.hub import fetch

        return fetch(self.source.removeprefix(HUB), self.revision, list(names))


@cache
def find_model(name: str, revision: str | None = None) -> ModelFiles:
    """`hf:REPOSITORY`, with or without `@REVISION`, or a folder. `revision` is a result's."""
    if not name.startswith(HUB):
        folder = Path(name).resolve()
        return _in_folder(str(folder), folder, revision)
    from mediakin.encoders.hub import check_repository, list_files

    repository, _, asked = name.removeprefix(HUB).partition("@")
    check_repository(repository)
    if models := from_environment(CacheSettings).models:
        # A commit cannot be checked against a folder, so its files are taken on trust.
        known = revision if revision and len(revision) != len(fingerprint()) else None
        files = _in_folder(HUB + repository, models / repository, None if known else revision)
        return ModelFiles(files.source, known or files.revision, files.names, files.folder)
    if revision and len(revision) == len(fingerprint()):
        raise MediakinError(f"This result's {name} came from MEDIAKIN_MODELS: set that again.")
    commit, names = list_files(repository, revision or asked or "main")
    return ModelFiles(HUB + repository, commit, tuple(filter(_OWN.fullmatch, names)), None)


def _in_folder(source: str, folder: Path, expected: str | None) -> ModelFiles:
    if not folder.is_dir():
        raise MediakinError(f"There is no folder {folder}, which is to hold the encoder {source}.")
    paths = (path for pattern in ("*", "*/*") for path in folder.glob(pattern) if path.is_file())
    names = sorted(filter(_OWN.fullmatch, (it.relative_to(folder).as_posix() for it in paths)))
    files = ModelFiles(source, "", tuple(names), folder)
    graphs = tuple(filter(None, map(files.graph, ("vision_", "text_"))))
    telling = (
        name
        for name in names
        if name.startswith(graphs) or name in files.weights or _SETTINGS.fullmatch(name)
    )
    revision = fingerprint([_digest(folder / name) for name in telling])
    if expected and revision != expected:
        raise MediakinError(
            f"The model in {folder} has changed since this result was made with it. "
            "Put the earlier files back, or start a new run."
        )
    return ModelFiles(source, revision, files.names, folder)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return content_digest(file)
