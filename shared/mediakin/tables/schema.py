"""What a table states about its columns, beyond their headers."""

import msgspec

from mediakin.medium import Medium

INDEX = "__index_level_0__"  # the column in which pandas saves an index that has no name
# In place of a type, for the formats that mark numbers and state no more.
NUMBERS, NO_NUMBERS = "numbers", "no numbers"
SCHEMA_KEY = "mediakin"  # in the metadata of a Parquet file that was made from a frame
# For a frame that is uploaded, so that it does not tell where the working folder lies.
ABOVE = ".."


class Frame(msgspec.Struct, frozen=True):
    """A table that came from memory, and has no place of its own."""

    name: str  # such as `DataFrame`
    folder: str  # from which its relative paths start: a whole path, or ABOVE
    index_name: str | None = None
    # Whether its index names its rows. A mere count does not: every frame has a row 0.
    index_is_id: bool = False


class Schema(msgspec.Struct, omit_defaults=True):
    # By header, in the table's order. Empty where the type has to be told from the cells.
    types: dict[str, str] = {}
    categories: dict[str, list[str]] = {}  # where they are stated, in their order
    ordered: list[str] = []  # the columns whose categories are ranks
    media: dict[str, Medium] = {}  # columns that are known to hold a medium, whatever their header
    decimal_comma: bool = False
    id_column: str = ""
    frame: Frame | None = None
