"""Users' files in S3, which are read where they lie. A location is `s3://bucket/key`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

import obstore
from obstore.exceptions import InvalidPathError, PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store

from mediakin.errors import BadItemError, MediakinError
from mediakin.storage.s3 import bucket
from mediakin.storage.store import S3, local_copy

OUTSIDE = "lies outside the buckets that this job may read"
# Put after a folder's location: its own files, and all that lies beneath it.
FILES, BENEATH = "/*", "/**"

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
    name, key = _split(location)
    with _as_bad_item():
        return bucket(S3 + name).call(partial(local_copy, path=key))


def versions(pattern: str) -> dict[str, str]:
    """The ETags, by key, of the object at a location, or of a folder's FILES or all BENEATH it."""
    suffix = next(filter(pattern.endswith, (BENEATH, FILES)), "")
    name, key = _split(pattern.removesuffix(suffix))
    with _as_bad_item():
        return bucket(S3 + name).call(partial(_versions, key, suffix), first=True)


def _versions(key: str, suffix: str, client: S3Store) -> dict[str, str]:
    if suffix == BENEATH:
        found = (entry for page in obstore.list(client, key, chunk_size=1000) for entry in page)
    elif suffix == FILES:
        found = (entry for entry in obstore.list_with_delimiter(client, key)["objects"])
    else:
        try:
            return {key: obstore.head(client, key)["e_tag"] or ""}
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
    except InvalidPathError as error:
        raise BadItemError("holds a key with `//`, `..` or a control character in it") from error


def _split(location: str) -> tuple[str, str]:
    found = _LOCATION.fullmatch(location)
    if not found or {".", ".."} & set(found[2].split("/")):
        raise BadItemError("is not a location such as s3://bucket/prefix")
    return found[1], found[2][1:]
