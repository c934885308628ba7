"""Telling a quoted cell of several lines from rows that lie between two stray quotes."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

Reading = Literal["cell", "rows", "either"]


def reading_of(
    lines: Sequence[str], delimiter: str, widths: Collection[int], spaced: bool
) -> Reading:
    """What the lines of one well-formed record are. A row has one of the `widths`.

    `spaced` says that the table puts a space after its separators, as prose does.
    """
    if max(widths) == 1:
        return "either"
    mark = re.escape(delimiter)
    if spaced or delimiter == "\t":
        separator, telling = mark, rf"\S *{mark}"
    else:
        # Prose has a space after its commas, except within a number.
        separator, telling = f"{mark}(?! )", rf"{mark}(?=\S)(?!(?<=\d,)\d{{3}}\b)"

    def width(line: str) -> int:
        return len(re.findall(separator, line)) + 1

    first, *later = filter(str.strip, lines)
    full = sum(width(line) in widths and bool(re.search(telling, line)) for line in later)
    # A row may leave out its last cells, but then one full line after it proves too little.
    begins_row = width(first) in widths or (width(first) < max(widths) and full > 1)
    if 2 * full <= len(later) or not begins_row:
        return "cell"
    if re.match(rf'"[^"]*"{mark}', first):
        return "either"  # whoever quotes one cell rightly is likely to have meant the other too
    # A cell may well end in one line such as `red,green`, but hardly in the next row's id.
    numbered = all(re.match(rf'[^\s"{mark}]*\d{mark}', line) for line in (first, later[0]))
    return "rows" if delimiter == "\t" or full > 1 or numbered else "either"
