"""Cells that hold more than text. As strings, each is what a column shows in its place."""

from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Up to so many numbers are a box or a colour, and are spelt out. More are a vector.
SPELT_NUMBERS = 16
SPELT_BYTES = 32  # as many as a hash or a UUID has


class Embedded(str):
    """Files that lie in the table itself."""

    # Each is a name, which may be empty, and the content. With no content, the name is a path.
    files: list[tuple[str, bytes | None]]
    is_spelt: bool

    def __new__(cls, files: list[tuple[str, bytes | None]]) -> Self:
        texts = [name if content is None else _spelt(content) for name, content in files]
        size = sum(len(content or b"") for _, content in files)
        cell = super().__new__(cls, "\n".join(texts) if all(texts) else f"({size:,} bytes)")
        cell.files, cell.is_spelt = files, all(texts)
        return cell


class Numbers(str):
    """A list of numbers. `array` is a view of its batch of rows, with NaN for a missing number."""

    array: "NDArray[Any]"

    def __new__(cls, array: "NDArray[Any]", spelt: str = "") -> Self:
        cell = super().__new__(cls, spelt or f"({len(array)} numbers)")
        cell.array = array
        return cell

    @property
    def is_spelt(self) -> bool:
        return len(self.array) <= SPELT_NUMBERS


def _spelt(content: bytes) -> str:
    """Older writers of Parquet do not mark their strings as text."""
    try:
        if (text := content.decode()).replace("\n", "").replace("\t", "").isprintable():
            return text
    except UnicodeDecodeError:
        pass
    return content.hex() if len(content) <= SPELT_BYTES else ""
