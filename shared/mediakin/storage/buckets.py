"""Users' files in S3, which are read where they lie. A location is `s3://bucket/key`."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, BinaryIO, cast

import obstore
from obstore.exceptions import (
    InvalidPathError,
    PermissionDeniedError,
    PreconditionError,
    UnauthenticatedError,
)
from obstore.store import S3Store

from mediakin.errors import BadItemError, MediakinError
from mediakin.storage.store import S3

if TYPE_CHECKING:
    from obstore import GetOptions

OUTSIDE = "lies outside the buckets that this job may read"
# Put after a folder's location: its own files, and all that lies beneath it.
FILES, BENEATH = "/*", "/**"
# The client allows a request 30 s, which for this much takes 2 Mbit/s.
REQUEST_BYTES = 8 << 20

_LOCATION = re.compile(rf"{S3}([A-Za-z0-9][\w.-]*)((?:/[^/\0-\x1f]+)*)", re.ASCII)


def checked_location(typed: str) -> str:
    """Without the slash that a prefix may end in."""
    try:
        _split(location := S3 + typed.removeprefix(S3).rstrip("/"))
    except BadItemError as error:
        raise MediakinError(f"{typed!r} {error}.") from None
    return location


def refuse_outside(location: str, prefixes: Iterable[str] | None) -> None:
    """Judged by the name alone, so no answer depends on what lies outside. None allows any."""
    if prefixes is not None and not any(f"{location}/".startswith(f"{it}/") for it in prefixes):
        raise BadItemError(OUTSIDE)


def open_object(location: str) -> BinaryIO:
    """A local copy, so that an outage cannot pass for a damaged file."""
    with _as_bad_item(), ExitStack() as unfinished:
        copy = unfinished.enter_context(tempfile.TemporaryFile())
        found = obstore.get(*_locate(location))
        if (size := found.meta["size"]) <= REQUEST_BYTES:
            copy.write(found.buffer())
        else:
            same: GetOptions = {"if_match": found.meta["e_tag"]}
            del found  # which closes its connection
            for start in range(0, size, REQUEST_BYTES):
                options = same | {"range": (start, min(start + REQUEST_BYTES, size))}
                copy.write(obstore.get(*_locate(location), options=options).buffer())
        copy.seek(0)
        unfinished.pop_all()
        return cast(BinaryIO, copy)


def versions(pattern: str) -> dict[str, str]:
    """The ETags, by key, of the object at a location, or of a folder's FILES or all BENEATH it."""
    with _as_bad_item():
        if pattern.endswith(BENEATH):
            pages = obstore.list(*_locate(pattern.removesuffix(BENEATH)), chunk_size=1000)
            found = (entry for page in pages for entry in page)
        elif pattern.endswith(FILES):
            listed = obstore.list_with_delimiter(*_locate(pattern.removesuffix(FILES)))
            found = (entry for entry in listed["objects"])
        else:
            try:
                return {_split(pattern)[1]: obstore.head(*_locate(pattern))["e_tag"] or ""}
            except FileNotFoundError:
                return {}
        # Consoles make a folder by storing an empty object under its name.
        return {
            entry["path"]: entry["e_tag"] or ""
            for entry in found
            if entry["size"] or "." in entry["path"].rpartition("/")[2]
        }


@contextmanager
def _as_bad_item() -> Iterator[None]:
    """Other errors are outages, which stop the unit and skip nothing."""
    try:
        yield
    except FileNotFoundError as error:
        raise BadItemError("was not found") from error
    except (PermissionDeniedError, UnauthenticatedError) as error:
        raise BadItemError("cannot be opened: access is denied to the AWS_* keys") from error
    except PreconditionError as error:
        raise BadItemError("changed while it was being read") from error
    except InvalidPathError as error:
        raise BadItemError("holds a key with `//`, `..` or a control character in it") from error


def _split(location: str) -> tuple[str, str]:
    found = _LOCATION.fullmatch(location)
    if not found or {".", ".."} & set(found[2].split("/")):
        raise BadItemError("is not a location such as s3://bucket/prefix")
    return found[1], found[2][1:]


def _locate(location: str) -> tuple[S3Store, str]:
    bucket, key = _split(location)
    return _client(bucket), key


@cache
def _client(bucket: str) -> S3Store:
    return S3Store(bucket)
