"""Query parameters, and replies with the schemas that msgspec makes from the library's types."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import Depends, Query, Response
from fastapi.dependencies.models import Dependant

from mediakin.protocol import Page, Problem

T = TypeVar("T")
MAX_PAGE = 1000


def reply(message: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(message), status, headers, "application/json")


def entry_header(entry: int | None) -> dict[str, str]:
    """Names the entry of the history that a request made, so that its sender can undo just that."""
    return {"Mediakin-History-Entry": str(entry)} if entry else {}


def schema_of(kind: object) -> dict[str, Any]:
    """With its references written out, so that it can stand anywhere in the document."""
    (root,), parts = msgspec.json.schema_components([kind], ref_template="{name}")

    def resolved(node: Any) -> Any:
        if isinstance(node, dict):
            own = {key: resolved(value) for key, value in node.items() if key != "$ref"}
            return resolved(parts[node["$ref"]]) | own if "$ref" in node else own
        return list(map(resolved, node)) if isinstance(node, list) else node

    return dict(resolved(root))


def content_of(kind: object) -> dict[str, Any]:
    if isinstance(kind, str):
        return {kind: {}}
    return {"application/json": {"schema": schema_of(kind)}}


def returns(kind: object, status: int = 200) -> dict[str, Any]:
    """Keywords for a route's decorator. `kind` is a message's type, or a media type."""
    return {
        "status_code": status,
        "response_class": Response,
        "responses": {
            status: {"content": content_of(kind)} if kind else {},
            "default": {"description": "A refusal", "content": content_of(Problem)},
        },
    }


class _Paging:
    def __init__(
        self,
        offset: Annotated[int, Query(ge=0, lt=2**53)] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    ) -> None:
        self.offset, self.limit = offset, limit

    def of(self, entries: Sequence[T]) -> Page[T]:
        stretch = entries[self.offset : self.offset + self.limit]
        return Page(len(entries), self.offset, list(stretch))


Paging = Annotated[_Paging, Depends()]
Where = Annotated[
    list[str],
    Query(
        default_factory=list,
        description="Only the objects that meet all of these conditions, such as `price < 20`.",
    ),
]
ForExcel = Annotated[
    bool,
    Query(description="Start a CSV file with the mark by which Excel knows it to be UTF-8."),
]


def query_names(dependant: Dependant) -> Iterator[str]:
    """The query parameters of a route, and of what it depends on."""
    yield from (field.alias for field in dependant.query_params)
    for dependency in dependant.dependencies:
        yield from query_names(dependency)
