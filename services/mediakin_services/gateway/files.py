"""A finished job's files, singly and all at once."""

import mimetypes
from collections.abc import Iterator

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, StreamingResponse
from zipstream import ZipStream

from mediakin.client.messages import Page, is_plain_name
from mediakin.store import Store
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.schema import Paging, reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

# The report's script runs, but in an origin of its own: it has no cookie, and cannot call out.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox; "
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data: blob:; media-src data: blob:; font-src data:"
)


@router.get("/files", **returns(Page[str]))
def list_files(gateway: Gateway, job_id: JobId, paging: Paging) -> Response:
    """The names of the result's files."""
    return reply(paging.of(gateway.result(job_id).store.keys()))


@router.get("/files/{name:path}", **returns("*/*"))
def file(gateway: Gateway, job_id: JobId, name: str) -> Response:
    """One of them, such as `assignments.csv` or `report.html`."""
    store = gateway.result(job_id).store
    if not is_plain_name(name) or not _has_file(store, name):
        raise HTTPException(404, f"The result has no file {name!r}.")
    headers = {"Content-Security-Policy": _REPORT_POLICY} if name == "report.html" else {}
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    if store.folder:
        return FileResponse(store.folder / name, headers=headers, media_type=kind)
    return StreamingResponse(_chunks(store, name), headers=headers, media_type=kind)


@router.get("/result.zip", **returns("application/zip"))
def archive(gateway: Gateway, job_id: JobId) -> Response:
    """All of them. Unpacked, this is the folder that `mediakin run` writes."""
    store = gateway.result(job_id).store
    stream = ZipStream()  # uncompressed: most of the bytes are features and pictures
    for name in store.keys():  # noqa: SIM118
        stream.add(_chunks(store, name), name)
    headers = {"Content-Disposition": f'attachment; filename="mediakin-{job_id}.zip"'}
    return StreamingResponse(stream, headers=headers, media_type="application/zip")


def _has_file(store: Store, name: str) -> bool:
    return (store.folder / name).is_file() if store.folder else store.exists(name)


def _chunks(store: Store, name: str) -> Iterator[bytes]:
    with store.open(name) as content:
        while chunk := content.read(1 << 20):
            yield chunk
