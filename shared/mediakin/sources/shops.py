"""Shops' exports, which spread a product over a row for each variant or picture."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from mediakin.tables import Row, header_key
from mediakin.tables.rows import headers_of

_SHOPIFY_HANDLES = ("handle", "urlhandle")
_SHOPIFY_SIGNS = ("variant", "option1", "imagesrc", "imageposition", "bodyhtml")
_SHOPIFY_PICTURES = {"imagesrc", "productimageurl", "variantimage", "variantimageurl"}
_WOOCOMMERCE_SIGNS = {"type", "sku", "name", "regularprice"}


class Shop(NamedTuple):
    id_column: str | None
    picture_columns: tuple[str, ...]
    products: Callable[[Iterable[Row]], Iterator[Row]]


def shop_of(headers: Collection[str]) -> Shop | None:
    named = {header_key(header): header for header in headers}
    handle = next(filter(None, map(named.get, _SHOPIFY_HANDLES)), None)
    if handle and any(key.startswith(_SHOPIFY_SIGNS) for key in named):
        pictures = tuple(header for key, header in named.items() if key in _SHOPIFY_PICTURES)
        return Shop(handle, pictures, lambda rows: _by_handle(rows, handle, pictures))
    if named.keys() >= _WOOCOMMERCE_SIGNS:
        return Shop(None, (), lambda rows: _by_parent(rows, named))
    return None


def _by_handle(rows: Iterable[Row], handle: str, pictures: Collection[str]) -> Iterator[Row]:
    """In memory, since sorting a sheet parts a product's rows. Shopify takes 15 MB at most."""
    products: dict[str | int, list[Row]] = {}
    for row in rows:
        products.setdefault(row.cells.get(handle) or row.number, []).append(row)
    return (_joined(own, pictures) for own in products.values())


def _by_parent(rows: Iterable[Row], named: dict[str, str]) -> Iterator[Row]:
    """WooCommerce names a variation's product by its SKU, or as `id:12`."""

    def cell(row: Row, key: str) -> str:
        return row.cells.get(named.get(key, ""), "")

    rows = list(rows)
    parents = {
        name: row.number
        for row in rows
        if "variation" not in cell(row, "type")
        for name in (cell(row, "sku"), f"id:{cell(row, 'id')}")
        if name
    }
    products: dict[int, list[Row]] = {}
    for row in rows:
        for header in filter(None, map(named.get, ("description", "shortdescription"))):
            if header in row.cells:
                row.cells[header] = row.cells[header].replace("\\n", "\n")
        own = products.setdefault(parents.get(cell(row, "parent"), row.number), [])
        own.insert(len(own) if cell(row, "parent") else 0, row)
    return (_joined(own, [named.get("images", "")]) for own in products.values())


def _joined(rows: list[Row], pictures: Collection[str]) -> Row:
    """All of the pictures, and of any other column the first value."""
    if len(rows) == 1:
        return rows[0]
    cells = {}
    for header in headers_of(rows):
        values = list(dict.fromkeys(filter(None, (row.cells.get(header) for row in rows))))
        cells[header] = "\n".join(values) if header in pictures else next(iter(values), "")
    return rows[0]._replace(cells=cells, pictures=tuple(it for row in rows for it in row.pictures))
