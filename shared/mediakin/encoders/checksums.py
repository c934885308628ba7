"""The checksums that a built model keeps beside its files."""

import zlib
from collections.abc import Iterable
from pathlib import Path

CHECKSUMS_FILE = "checksums.txt"
_BLOCK_BYTES = 1 << 18  # fits the processor's cache


def write_checksums(folder: Path, names: Iterable[str]) -> None:
    draft = folder / f"{CHECKSUMS_FILE}.unfinished"
    draft.write_bytes(_listing(folder, names))
    draft.replace(folder / CHECKSUMS_FILE)


def is_intact(folder: Path, names: Iterable[str]) -> bool:
    try:
        return (folder / CHECKSUMS_FILE).read_bytes() == _listing(folder, names)
    except OSError:
        return False


def _listing(folder: Path, names: Iterable[str]) -> bytes:
    return "".join(f"{_checksum(folder / name):08x} {name}\n" for name in names).encode()


def _checksum(path: Path) -> int:
    """CRC-32, since every process pays for it, and it is over twice as fast as SHA-256."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum
