"""Whether a device can be asked for, known without loading PyTorch."""

import re
from importlib.util import find_spec

from mediakin.cores import core_count
from mediakin.errors import MediakinError
from mediakin.settings import UnitSettings, from_environment

# Each process keeps its own models on a GPU, about 2 GB of them with the driver's share.
MOST_WORKERS = 4


def default_device() -> str | None:
    return from_environment(UnitSettings).device


def check_pytorch(subject: str) -> None:
    if not all(map(find_spec, ("torch", "sentence_transformers"))):
        raise MediakinError(f'{subject} needs PyTorch: pip install "mediakin[torch]"')


def check_device(device: str) -> None:
    if not re.fullmatch(r"(cpu|cuda|mps|xpu)(:\d+)?", device):
        raise MediakinError(f"There is no device {device!r}. Choose cuda, cuda:1, mps, xpu or cpu.")
    check_pytorch(f"The device {device}")


def workers_on(device: str | None, asked: int | None) -> int | None:
    """Checks the device. Unless the user chose a number, a GPU gets as many as it can hold."""
    if not (device := device or default_device()):
        return asked
    check_device(device)
    return min(core_count(), MOST_WORKERS) if asked is None and device != "cpu" else asked
