"""Fitted models as .npz files, which hold no pickle.

A model is a dataclass of arrays, plain values, tuples and other such dataclasses. Its outline is
stored as MessagePack, and its type annotations, not the file, decide which classes are built.
"""

import io
from typing import Any, TypeVar

import msgspec
import numpy as np

from mediakin.storage.store import Store

Model = TypeVar("Model")


def write_model(store: Store, key: str, model: object) -> None:
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        name = f"array_{len(arrays)}"
        arrays[name] = np.asarray(value)
        return name

    outline = np.frombuffer(msgspec.msgpack.encode(model, enc_hook=set_aside), np.uint8)
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, outline=outline, **arrays)
    store.write(key, content.getvalue())


def read_model(store: Store, key: str, kind: type[Model]) -> Model:
    with store.open(key) as file, np.load(file) as arrays:
        outline = arrays["outline"].tobytes()
        return msgspec.msgpack.decode(outline, type=kind, dec_hook=lambda _, name: arrays[name])


def write_array(store: Store, key: str, array: np.ndarray) -> None:
    with store.writing(key) as file:
        np.save(file, array, allow_pickle=False)


def read_array(store: Store, key: str) -> np.ndarray:
    with store.open(key) as file:
        return np.asarray(np.load(file))


def write_matrix(store: Store, name: str, matrix: Any) -> None:
    """Write an array as `name`.npy or a SciPy sparse array as `name`.npz, and remove the other."""
    if isinstance(matrix, np.ndarray):
        write_array(store, f"{name}.npy", matrix)
        store.delete(f"{name}.npz")
        return
    from scipy.sparse import save_npz

    with store.writing(f"{name}.npz") as file:
        save_npz(file, matrix)
    store.delete(f"{name}.npy")


def read_matrix(store: Store, name: str) -> Any:
    if store.exists(f"{name}.npy"):
        return read_array(store, f"{name}.npy")
    from scipy.sparse import load_npz

    with store.open(f"{name}.npz") as file:
        return load_npz(file)
