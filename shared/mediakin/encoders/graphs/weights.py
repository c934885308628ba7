"""Reading a model's published weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors import safe_open

from mediakin.numeric.blocks import Floats


class Affine(NamedTuple):
    """A linear layer, with a weight of (outputs, inputs), or a norm, with one of (width,)."""

    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class Weights:
    """The tensors of a safetensors file whose names start with a prefix, read on demand."""

    file: Any
    prefix: str = ""

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(safe_open(path, "numpy"))

    def under(self, name: str) -> "Weights":
        return Weights(self.file, f"{self.prefix}{name}.")

    def numbered(self, name: str) -> list["Weights"]:
        """The groups `name.0`, `name.1` and so on."""
        groups: list[Weights] = []
        while self.has(f"{name}.{len(groups)}."):
            groups.append(self.under(f"{name}.{len(groups)}"))
        return groups

    def has(self, start: str) -> bool:
        names = self.file.keys()
        return any(name.startswith(self.prefix + start) for name in names)

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self.file.get_tensor(self.prefix + name), np.float32)

    def affine(self, name: str) -> Affine:
        weight = self[f"{name}.weight"]
        has_bias = self.has(f"{name}.bias")
        return Affine(weight, self[f"{name}.bias"] if has_bias else np.zeros(len(weight)))
