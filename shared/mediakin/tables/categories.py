"""A user's file of categories: `NAME` or `NAME: DESCRIPTION`, one a line."""

from itertools import islice
from pathlib import Path

from mediakin.errors import BadItemError, MediakinError
from mediakin.options import MOST_CLASSES
from mediakin.words.decoding import open_text


def read_categories(path: Path) -> list[str]:
    try:
        with path.open("rb") as file, open_text(file) as text:
            lines = list(islice(filter(None, map(str.strip, text)), MOST_CLASSES + 1))
    except (BadItemError, UnicodeError) as error:
        raise MediakinError(f"Cannot read {path.name}. Save it as plain UTF-8 text.") from error
    if not 0 < len(lines) <= MOST_CLASSES:
        raise MediakinError(
            f"{path.name} must list from 1 to {MOST_CLASSES} categories, one a line."
        )
    return lines
