from dataclasses import dataclass

import numpy as np
import pytest
from numpy.typing import NDArray

from mediakin.storage.arrayfile import read_model, write_model
from mediakin.storage.store import Store


def test_a_prefix_sees_only_its_own_keys(tmp_path):
    store = Store(tmp_path)
    (store / "a").write("x/y", b"one")
    (store / "ab").write("z", b"two")
    assert (store / "a").keys() == ["x/y"]
    (store / "a").clear()
    assert store.keys() == ["ab/z"]
    with pytest.raises(FileNotFoundError):
        store.read("a/x/y")


def test_a_write_that_fails_leaves_the_earlier_content(tmp_path):
    store = Store(tmp_path)
    store.write("key", b"whole")

    def write_half():
        with store.writing("key") as file:
            file.write(b"ha")
            raise InterruptedError

    with pytest.raises(InterruptedError):
        write_half()
    assert store.read("key") == b"whole"


@dataclass(frozen=True)
class Inner:
    values: NDArray[np.float32]
    score: float


@dataclass(frozen=True)
class Outer:
    parts: tuple[Inner, ...]
    name: str | None


def test_a_model_is_stored_without_pickle(tmp_path):
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    write_model(Store(tmp_path), "model.npz", Outer((Inner(values, np.float32("inf")),), None))

    model = read_model(Store(tmp_path), "model.npz", Outer)
    np.testing.assert_array_equal(model.parts[0].values, values, strict=True)
    assert (model.parts[0].score, model.name) == (float("inf"), None)
    with np.load(tmp_path / "model.npz", allow_pickle=False) as stored:
        assert all(stored[name].dtype != object for name in stored)
