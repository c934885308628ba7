"""A sheet's links and pictures, which openpyxl leaves out when it reads a row at a time."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils import column_index_from_string, coordinate_to_tuple, range_boundaries

from mediakin.errors import BadItemError

EMU_PER_POINT = 12_700
USUAL_ROW_POINTS = 15.0
MAX_LINKED_CELLS = 1000  # of one hyperlink, which may be set on a whole column

_SIGNS = re.compile(rb"hyperlink|HYPERLINK\(|IMAGE\(|drawing | vm=")
# The first argument, where that joins texts and cells of the formula's own row.
_TERM = r'"((?:[^"]|"")*)"|\$?([A-Z]{1,3})(\d+)'
_LINK_FORMULA = re.compile(rf"(?:_xlfn\.)?(?:HYPERLINK|IMAGE)\(((?:\s*(?:{_TERM})\s*&?)++)[,)]")
_LOCAL_IMAGE = "_rvRel:LocalImageIdentifier"

Target = list[str | int]  # texts, and the columns whose cells stand between them


class SheetObjects:
    """Rows and columns count from 1."""

    def __init__(self, package: ZipFile, part: str, max_picture_bytes: int) -> None:
        self._package = package
        self._bytes_left = max_picture_bytes
        self._links = defaultdict[int, dict[int, str]](dict)
        self._formulas = defaultdict[int, dict[int, Target]](dict)
        self._pictures = defaultdict[int, list[str]](list)  # the parts that hold them
        self._heights: dict[int, float] = {}
        self._usual_height = USUAL_ROW_POINTS
        self._shared: dict[str, Target | None] = {}  # formulas that were filled down
        if self._may_have_any(part):
            self._read(part)

    @property
    def picture_rows(self) -> Collection[int]:
        return self._pictures.keys()

    def links(self, row: int, cells: Sequence[str]) -> dict[int, str]:
        """By column. Emptying a cell leaves its hyperlink behind, which then does not count."""

        def text(term: str | int) -> str:
            return term if isinstance(term, str) else "".join(cells[term - 1 : term])

        links = {at: target for at, target in self._links.get(row, {}).items() if text(at)}
        formulas = self._formulas.get(row, {})
        return links | {at: "".join(map(text, terms)) for at, terms in formulas.items()}

    def pictures(self, row: int) -> tuple[bytes, ...]:
        parts = dict.fromkeys(self._pictures.get(row, ()))
        # A part that many rows show is stored for each of them.
        self._bytes_left -= sum(self._package.getinfo(part).file_size for part in parts)
        if self._bytes_left < 0:
            raise BadItemError("shows too many pictures; save them as files, and name those")
        return tuple(map(self._package.read, parts))

    def _may_have_any(self, part: str) -> bool:
        """Many times quicker than parsing the sheet a second time."""
        with self._package.open(part) as file:
            block = b""
            for more in iter(partial(file.read, 1 << 20), b""):
                if _SIGNS.search(block := block[-16:] + more):
                    return True
        return False

    def _read(self, part: str) -> None:
        targets, row = self._targets(part), 0
        with self._package.open(part) as file:
            for _, element in iterparse(file):
                match element.tag.rpartition("}")[2]:
                    case "sheetFormatPr":
                        self._usual_height = float(
                            element.get("defaultRowHeight", USUAL_ROW_POINTS)
                        )
                    case "row":
                        self._read_row(element, row := int(element.get("r", row + 1)))
                        element.clear()
                    case "hyperlink" if target := targets.get(_reference(element, "id")):
                        self._add_link(element.get("ref", ""), target, row)
                    case "drawing" if target := targets.get(_reference(element, "id")):
                        self._read_drawing(target)

    def _read_row(self, element: Element, row: int) -> None:
        if height := element.get("ht"):
            self._heights[row] = float(height)
        column = 0
        for cell in element:
            column = coordinate_to_tuple(at)[1] if (at := cell.get("r")) else column + 1
            if (value := cell.get("vm")) and (picture := self._in_cells.get(int(value))):
                self._pictures[row].append(picture)
            elif (formula := cell.find("{*}f")) is not None:
                target = _target(formula.text or "", row)
                if group := formula.get("si"):
                    target = self._shared.setdefault(group, target)
                if target:
                    self._formulas[row][column] = target

    def _add_link(self, cells: str, target: str, last_row: int) -> None:
        left, top, _, bottom = range_boundaries(cells)
        top = top or 1
        # A path is escaped like a URL.
        address = target if re.match(r"[a-z][a-z\d]+:", target, re.I) else unquote(target)
        for row in range(top, max(top, min(bottom or last_row, last_row)) + 1)[:MAX_LINKED_CELLS]:
            self._links[row].setdefault(left or 1, address)

    def _read_drawing(self, part: str) -> None:
        targets = self._targets(part)
        for anchor in self._xml(part):
            shown = (_reference(it, "embed") for it in anchor.iterfind(".//{*}pic//{*}blip"))
            parts = [it for it in map(targets.get, shown) if it in self._package.NameToInfo]
            if parts and anchor.find("{*}from") is not None:
                self._pictures[self._row_of(anchor)] += filter(None, parts)

    def _row_of(self, anchor: Element) -> int:
        """A picture that was placed by hand often starts at the foot of the row above its own."""
        row, top = _corner(anchor, "from")
        room = self._height(row) - top
        if anchor.find("{*}to") is not None:
            last, bottom = _corner(anchor, "to")
            overhang = 0 if last == row else bottom if last == row + 1 else self._height(row + 1)
        else:
            size = anchor.find("{*}ext")
            overhang = (0 if size is None else int(size.get("cy", 0)) / EMU_PER_POINT) - room
        return row + 1 if room < min(top, overhang) else row

    def _height(self, row: int) -> float:
        return self._heights.get(row, self._usual_height)

    @cached_property
    def _in_cells(self) -> dict[int, str]:
        """The pictures of Excel's "Place in Cell", by their cells' `vm`."""
        metadata, links = self._xml("xl/metadata.xml"), "xl/richData/richValueRel.xml"
        rich = metadata.findall("{*}futureMetadata[@name='XLRICHVALUE']//{*}rvb")
        values = self._xml("xl/richData/rdrichvalue.xml")
        structures = self._xml("xl/richData/rdrichvaluestructure.xml")
        targets = self._targets(links)
        parts = [targets[_reference(link, "id")] for link in self._xml(links)]
        if not parts:
            return {}  # other rich values, such as share prices
        found = {}
        for number, entry in enumerate(metadata.iterfind("{*}valueMetadata/{*}bk/{*}rc"), 1):
            value = values[int(rich[int(entry.attrib["v"])].attrib["i"])]
            for key, field in zip(structures[int(value.attrib["s"])], value, strict=False):
                if key.get("n") == _LOCAL_IMAGE:
                    found[number] = parts[int(field.text or "")]
        return found

    def _xml(self, part: str) -> Element:
        is_there = part in self._package.NameToInfo
        return fromstring(self._package.read(part)) if is_there else Element("absent")

    def _targets(self, part: str) -> dict[str, str]:
        folder, _, name = part.rpartition("/")
        if (links := f"{folder}/_rels/{name}.rels") not in self._package.NameToInfo:
            return {}
        return {str(link.Id): link.Target for link in get_dependents(self._package, links)}


def _target(formula: str, row: int) -> Target | None:
    found = _LINK_FORMULA.match(formula)
    terms = re.findall(_TERM, found[1]) if found else []
    if any(number and int(number) != row for _, _, number in terms):
        return None
    return [
        column_index_from_string(at) if at else text.replace('""', '"') for text, at, _ in terms
    ]


def _corner(anchor: Element, name: str) -> tuple[int, float]:
    """Its row, and the points from the top of that."""
    row, offset = (int(anchor.findtext(f"{{*}}{name}/{{*}}{it}") or 0) for it in ("row", "rowOff"))
    return row + 1, offset / EMU_PER_POINT


def _reference(element: Element, name: str) -> str:
    return next((it for key, it in element.items() if key.endswith("}" + name)), "")
