"""A table's first rows, read as a job would read them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, BinaryIO

from fastapi import APIRouter, Response

from mediakin.errors import BadItemError, MediakinError
from mediakin.isolation.child import ProcessDiedError
from mediakin.options import checked_options
from mediakin.pipeline.addition import inherited_columns
from mediakin.pipeline.job import Access, upload_key
from mediakin.protocol import is_upload_name
from mediakin.sources.preview import TablePreview, preview_table
from mediakin.storage.items import WorkStore
from mediakin.storage.store import Store
from mediakin.web.seeds import FileRef
from mediakin.web.urls import is_url
from mediakin.words.locations import UPLOAD
from mediakin_services.gateway.bodies import body_up_to, decoded, takes
from mediakin_services.gateway.context import Gateway, checked_job_id
from mediakin_services.gateway.job_request import (
    MAX_REQUEST_MEGABYTES,
    TOO_LARGE,
    allowed_access,
    locate,
)
from mediakin_services.gateway.reuse import files_holder
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(tags=["jobs"])

Body = Annotated[bytearray, body_up_to(MAX_REQUEST_MEGABYTES, TOO_LARGE)]


@dataclass(frozen=True)
class PreviewRequest:
    """These are as in a job. Beside them may stand its options for columns."""

    source: str
    files_of: str = ""
    add_to: str | None = None


@router.post("/api/preview", openapi_extra=takes(PreviewRequest), **returns(TablePreview))
def preview(gateway: Gateway, body: Body) -> Response:
    """A table's first rows, and the role that a job would give each column."""
    asked, given = decoded(body, PreviewRequest), decoded(body, dict[str, Any])
    given = {name: given[name] for name in given.keys() - {"source", "files_of", "add_to"}}
    if asked.add_to:
        given |= inherited_columns(gateway.result(checked_job_id(asked.add_to)).info, given)
    read = partial(preview_table, options=checked_options(given), adds=bool(asked.add_to))
    access = allowed_access(gateway.settings)
    source, store = locate(asked.source, access), gateway.registry.store
    name = source.removeprefix(UPLOAD)
    if is_url(source):
        raise MediakinError("A URL is crawled, and is no table. Upload the file.")
    if name == source:
        file = FileRef(asked.source, path=source)
    elif asked.files_of and is_upload_name(name):
        file = FileRef(name, key=upload_key(name))
        store = files_holder(gateway, asked.files_of).uploads
    else:
        raise MediakinError(f"For {source!r}, name a file, and give its upload as files_of.")
    try:
        # In a child process, like everything that parses what users send.
        content = gateway.predictors.call(partial(_read, file, store, access, read))
    except ProcessDiedError as error:
        raise MediakinError(f"{file.source} cannot be read as a table. Save it as CSV.") from error
    return reply(content)


def _read(
    file: FileRef, store: Store, access: Access, read: Callable[[BinaryIO, str], TablePreview]
) -> TablePreview:
    work = WorkStore(store, lambda: (access.roots or ()) + access.buckets)
    if file.key and not store.exists(file.key):
        raise MediakinError(f"The upload has no file {file.source!r}.")
    try:
        with file.open(work) as content:
            return read(content, file.source)
    except BadItemError as error:
        raise MediakinError(f"{file.source} {error}.") from error
