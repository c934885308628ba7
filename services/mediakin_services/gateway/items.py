"""A whole object, and the originals of its items. No request names a path."""

import io
from pathlib import PureWindowsPath
from typing import Annotated, BinaryIO
from urllib.parse import quote, unquote, urlsplit

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Response

from mediakin.explorer.whole import WholeObject, named_item, whole_object, whole_text
from mediakin.export.folders import file_ending, safe_name
from mediakin.media.formats import identify
from mediakin.objects import Item, MediaObject
from mediakin.web.urls import is_url
from mediakin_services.gateway.context import Gateway, JobId
from mediakin_services.gateway.ranges import ranged
from mediakin_services.gateway.schema import reply, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

# By content, never by name. None of these can hold a script, as an SVG can.
_MEDIA_TYPES = {
    **{name: f"image/{name.lower()}" for name in ("JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF")},
    **{name: f"audio/{name}" for name in ("ogg", "flac", "wav", "aac")},
    "mp3": "audio/mpeg",
    "mov": "video/mp4",
    "matroska": "video/webm",
}
_UNKNOWN_TYPE = "application/octet-stream"


def _item(gateway: Gateway, job_id: JobId, name: str) -> tuple[MediaObject, Item]:
    if found := named_item(gateway.exploration(job_id), name):
        return found
    raise HTTPException(404, f"The result has no item {name!r}. Ask for its object again.")


Named = Annotated[tuple[MediaObject, Item], Depends(_item)]
Range = Annotated[str, Header(alias="Range", include_in_schema=False)]


@router.get("/object", **returns(WholeObject))
def object_(
    gateway: Gateway, job_id: JobId, object_id: Annotated[str, Query(alias="id")]
) -> Response:
    """The object of that `id`: its whole texts, items, columns, class and copies."""
    explored = gateway.exploration(job_id)
    if (row := explored.rows_by_id.get(object_id)) is None:
        raise HTTPException(404, f"The result has no object with the id {object_id!r}.")
    return reply(whole_object(explored, row, gateway.originals(job_id)))


@router.get("/items/{name}", **returns("*/*"))
def original(gateway: Gateway, job_id: JobId, named: Named, asked: Range = "") -> Response:
    """An item's original file or whole text, as a download or in ranges."""
    member, item = named
    is_document = item in member.documents
    if item.medium == "text" and not is_document:
        text = io.BytesIO(whole_text(gateway.result(job_id).collection, item).text.encode())
        return ranged(text, asked, "text/plain", _attachment(member.id, ".txt"))
    file = gateway.playback.original(gateway.originals(job_id), item)
    if is_document:
        return ranged(file, asked, _UNKNOWN_TYPE, _document_attachment(item.source, file))
    media_type = _MEDIA_TYPES.get(identify(file) or "", _UNKNOWN_TYPE)
    return ranged(file, asked, media_type, _attachment(member.id, file_ending(item, file)))


@router.get("/items/{name}/converted", **returns("*/*"))
def converted(gateway: Gateway, job_id: JobId, named: Named) -> Response:
    """A picture as JPEG, a recording as MP3 or a video as MP4, for a browser that needs it."""
    return gateway.playback.converted(gateway.originals(job_id), named[1])


def _document_attachment(source: str, file: BinaryIO) -> dict[str, str]:
    """Under its own name. A site may give a PDF at an address such as `get.php?id=7`."""
    path = unquote(urlsplit(source).path) if is_url(source) else source
    lacks_ending = file.read(5) == b"%PDF-" and not path.lower().endswith(".pdf")
    return _attachment(path, ".pdf" if lacks_ending else "")


def _attachment(path: str, ending: str) -> dict[str, str]:
    """Opening the address then saves the file, and never shows it as a page."""
    name = safe_name(PureWindowsPath(path).name).removesuffix(ending) + ending
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
