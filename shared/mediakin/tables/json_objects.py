"""JSON Lines and JSON arrays, read an object at a time."""

import json
import re
from collections.abc import Iterator
from itertools import count, starmap
from typing import TextIO

from mediakin.errors import BadItemError
from mediakin.tables.coco import coco_pictures, may_be_coco
from mediakin.tables.rows import MAX_ROW_CHARACTERS, Number, Row, lines

BLOCK_CHARACTERS = 1 << 16

# Numbers stay as typed. pandas writes NaN for an empty cell.
_DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=lambda _: None, strict=False
)
_REMARK = r"(?:#|//|```)[^\n]*"  # a comment, or the fence of a block that was pasted
_LEAD = rf"(?:\s|{_REMARK})*+"
_SPANS_LINES = re.compile(rf"{_LEAD}(\[|\{{\s*?\n)")
_BETWEEN_OBJECTS = re.compile(rf"(?:[\s,\[\]]|{_REMARK}\n|```)*+")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # left where a program cut an emoji in two


def json_rows(text: TextIO) -> Iterator[Row]:
    head = text.read(BLOCK_CHARACTERS)
    text.seek(0)
    if may_be_coco(head[_start(head) :]) and (pictures := coco_pictures(text, _whole)):
        return starmap(_row, enumerate(pictures, 1))
    text.seek(0)
    return _array_rows(text) if _SPANS_LINES.match(head) else _line_rows(text)


def _start(content: str) -> int:
    lead = re.match(_LEAD, content)
    return lead.end() if lead else 0


def _whole(content: str) -> object:
    """None unless the content is one value."""
    try:
        value, end = _DECODER.raw_decode(content, _start(content))
    except (json.JSONDecodeError, RecursionError) as error:
        raise BadItemError(_fault(error)) from error
    return value if re.fullmatch(_LEAD, content[end:]) else None


def _line_rows(text: TextIO) -> Iterator[Row]:
    for number, line in enumerate(lines(text), 1):
        content = line.strip(" \t\n,\ufeff")
        if content and not re.match(_REMARK, content):
            try:
                yield _row(number, _DECODER.decode(content))
            except (json.JSONDecodeError, RecursionError) as error:
                yield Row(number, {}, _fault(error))


def _array_rows(text: TextIO) -> Iterator[Row]:
    buffer, position = "", 0
    for number in count(1):
        while True:
            if gap := _BETWEEN_OBJECTS.match(buffer, position):
                position = gap.end()
            try:
                value, position = _DECODER.raw_decode(buffer, position)
                break
            except (json.JSONDecodeError, RecursionError) as error:
                pending = buffer[position:]
                # Doubling keeps the attempts at a long object linear in its length.
                more = text.read(max(BLOCK_CHARACTERS, len(pending)))
                if not more and not pending:
                    return
                if not more or len(pending) > MAX_ROW_CHARACTERS:
                    raise BadItemError(f"{_fault(error)} in object {number}") from error
                buffer, position = pending + more, 0
        yield _row(number, value)


def _fault(error: json.JSONDecodeError | RecursionError) -> str:
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "nested too deeply"
    return f"is not valid JSON ({cause.removesuffix(' at').lower()})"


def _row(number: int, value: object) -> Row:
    if not isinstance(value, dict):
        return Row(number, {}, 'is not a JSON object, such as {"id": "a", "text": "..."}')
    numbers = frozenset(_cell(header) for header, cell in value.items() if type(cell) is Number)
    return Row(number, {_cell(header): _cell(cell) for header, cell in value.items()}, "", numbers)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value.strip() if value.isascii() else _HALF_A_CHARACTER.sub("\ufffd", value.strip())
    if isinstance(value, list):
        if None in value and any(type(part) is Number for part in value):
            value = ["NaN" if part is None else part for part in value]  # or the rest would shift
        return "\n".join(filter(None, map(_cell, value)))
    return "" if value is None else _cell(json.dumps(value, ensure_ascii=False))
