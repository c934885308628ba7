"""A finished job's files, singly and all at once."""

import codecs
import mimetypes
import os
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, StreamingResponse
from zipstream import ZipStream

from mediakin.protocol import Page, is_plain_name
from mediakin.result.history import History
from mediakin.result.paths import REPORT
from mediakin.result.replaced import holds_replaced
from mediakin.result.revising import revising
from mediakin.result.undo_files import is_shared
from mediakin.storage.store import Store
from mediakin.storage.windows import name_on_disk
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import ForExcel, Paging, reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

# The report's script runs, but in an origin of its own: it has no page key, and cannot call out.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox; "
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; "
    "img-src data: blob:; media-src data: blob:; font-src data:; connect-src data:"
)


@router.get("/files", **returns(Page[str]))
def list_files(gateway: Gateway, job_id: JobId, paging: Paging) -> Response:
    """The names of the result's files."""
    return reply(paging.of(_names(gateway.result(job_id).store)))


@router.get("/files/{name:path}", **returns("*/*"))
def file(gateway: Gateway, job_id: JobId, name: str, excel: ForExcel = False) -> Response:
    """One of the result's files, such as `assignments.csv` or `report.html`."""
    store = _served(gateway, job_id)
    if not (is_plain_name(name) and is_shared(name) and _has_file(store, name)):
        raise HTTPException(404, f"The result has no file {name!r}.")
    headers = {"Content-Security-Policy": _REPORT_POLICY} if name == REPORT else {}
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    if excel and name.endswith(".csv"):
        return StreamingResponse(chain([codecs.BOM_UTF8], _chunks(store, name)), media_type=kind)
    if store.folder:
        return FileResponse(store.folder / name, headers=headers, media_type=kind)
    return StreamingResponse(_chunks(store, name), headers=headers, media_type=kind)


@router.get("/result.zip", **returns("application/zip"))
def archive(gateway: Gateway, job_id: JobId) -> Response:
    """All the result's files. Unpacked, this is the folder that `mediakin run` writes."""
    store, beside = _served(gateway, job_id), gateway.registry.job(job_id).store.folder
    # A copy, of hard links where the disk allows, so that an edit meanwhile cannot tear the zip.
    scratch = tempfile.TemporaryDirectory(dir=beside, ignore_cleanup_errors=True)
    copy = Store(scratch.name)
    with (
        nullcontext() if store.folder and not os.access(store.folder, os.W_OK) else revising(store)
    ):
        for name in (names := _names(store)):
            store.copy(name, copy)

    def zipped() -> Iterator[bytes]:
        with scratch:
            stream = ZipStream()  # uncompressed: most of the bytes are features and pictures
            for name in names:
                stream.add(_chunks(copy, name), name)
            yield from stream

    headers = {"Content-Disposition": f'attachment; filename="mediakin-{job_id}.zip"'}
    return StreamingResponse(zipped(), headers=headers, media_type="application/zip")


def _served(gateway: Context, job_id: str) -> Store:
    if holds_replaced(result := gateway.result(job_id)):
        with revising(result.store) as revised:
            History(revised).write(revised)  # which brings it to the current format
    return result.store


def _names(store: Store) -> list[str]:
    return list(filter(is_shared, store.keys()))


def _has_file(store: Store, name: str) -> bool:
    # Windows would take `data/undo./0` for `data/undo/0`, which is not shared.
    return (store.folder / name_on_disk(name)).is_file() if store.folder else store.exists(name)


def _chunks(store: Store, name: str) -> Iterator[bytes]:
    with store.open(name) as content:
        while chunk := content.read(1 << 20):
            yield chunk
