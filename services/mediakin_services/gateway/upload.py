"""A multipart form, written to a job's uploads as it arrives."""

import hashlib
import re
import tempfile
import zipfile
from collections.abc import Callable, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, BinaryIO, cast
from urllib.parse import unquote_to_bytes

import msgspec
from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from mediakin.errors import MediakinError
from mediakin.pipeline.job import JobSpec, upload_key
from mediakin.protocol import ENCODED_FILES, MEGABYTE, is_upload_name
from mediakin.storage.store import Store
from mediakin.words.locations import UPLOAD
from mediakin_services.gateway.bodies import chunks
from mediakin_services.gateway.context import Context
from mediakin_services.gateway.job_request import MAX_REQUEST_MEGABYTES, TOO_LARGE, read_spec

# A bucket takes milliseconds for each file, however small.
WRITERS = 8
FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
# How browsers, curl and requests spell a quote or a line break in a file's name.
_ESCAPED = re.compile(rb"%22|%0D|%0A")


def json_or_form(schema: dict[str, Any], required: Sequence[str] = ()) -> dict[str, Any]:
    """For a route's `openapi_extra`. The fields that JSON alone needs are `required`."""
    form = {"type": "object", "properties": {"job": schema | {"examples": [{}]}, "files": FILES}}
    content = {
        "application/json": {"schema": schema | {"required": list(required)}},
        "multipart/form-data": {
            "schema": form,
            "encoding": {"job": {"contentType": "application/json"}},
        },
    }
    return {"requestBody": {"required": True, "content": content}}


def form_boundary(request: Request) -> bytes | None:
    """None if the request is JSON."""
    kind, parameters = parse_options_header(request.headers.get("Content-Type"))
    if kind not in (b"multipart/form-data", b"application/json"):
        raise HTTPException(415, "Content-Type must be application/json or multipart/form-data.")
    return None if kind == b"application/json" else parameters.get(b"boundary", b"")


class Upload:
    """The form's files have relative paths as their names. Its field `job` is the job's JSON."""

    def __init__(
        self,
        gateway: Context,
        uploads: Store,
        boundary: bytes,
        read: Callable[[bytes], JobSpec] | None = None,
    ) -> None:
        self._gateway = gateway
        self._uploads = uploads
        self._read = read or partial(read_spec, gateway=gateway)
        self._spec = self._read(b"{}")
        self.digests: dict[str, str] = {}
        self._folders = {""}
        self._size = self._unpacked_size = 0
        self._ended = False
        self._unwritten: dict[str, BinaryIO] = {}
        self._begin_part()
        try:
            self._parser = MultipartParser(
                boundary,
                {
                    "on_header_field": lambda data, start, end: self._field.extend(data[start:end]),
                    "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                    "on_header_end": self._end_header,
                    "on_part_data": self._add_data,
                    "on_part_end": self._end_part,
                    "on_end": self._end,
                },
            )
        except FormParserError as error:
            raise _malformed(error) from error

    async def receive(self, request: Request) -> JobSpec:
        size = int(request.headers.get("Content-Length", 0))
        if excess := self._gateway.limits.upload_excess(size, 0):
            raise HTTPException(413, excess)
        batch = bytearray()
        async for chunk in chunks(request):
            batch += chunk
            if len(batch) >= MEGABYTE:
                await run_in_threadpool(self._feed, bytes(batch))
                batch.clear()
        await run_in_threadpool(self._feed, bytes(batch))
        return await run_in_threadpool(self._finish)

    def _feed(self, chunk: bytes) -> None:
        self._size += len(chunk)
        try:
            self._parser.write(chunk)
        except FormParserError as error:
            raise _malformed(error) from error
        if excess := self._gateway.limits.upload_excess(self._size, len(self.digests)):
            raise HTTPException(413, excess)
        with ThreadPoolExecutor(WRITERS) as writers:
            list(writers.map(self._uploads.write, self._unwritten, self._unwritten.values()))
        while self._unwritten:
            self._unwritten.popitem()[1].close()

    def _finish(self) -> JobSpec:
        if not self._ended:
            raise _malformed("it ends too soon")
        if self._uploads.folder and len(self._uploads.keys()) < len(self.digests):
            raise MediakinError(
                "Two of the upload's names differ only in case or accents, "
                "which the gateway's disk does not tell apart. Rename one."
            )
        sources = self._spec.sources
        if not self._spec.files_of:  # with which they are checked together
            check_names(sources, self.digests.keys())
        if self.digests and not any(source.startswith(UPLOAD) for source in sources):
            return msgspec.structs.replace(self._spec, sources=(*sources, UPLOAD))
        return self._spec

    def close(self) -> None:
        for file in (self._content, *self._unwritten.values()):
            file.close()

    def _begin_part(self) -> None:
        self._field, self._value = bytearray(), bytearray()
        self._disposition: dict[bytes, bytes] = {}
        self._content = cast(BinaryIO, tempfile.SpooledTemporaryFile(MEGABYTE))  # noqa: SIM115
        self._digest = hashlib.sha256()

    def _end_header(self) -> None:
        if self._field.lower() == b"content-disposition":
            self._disposition = parse_options_header(bytes(self._value))[1]
        self._field, self._value = bytearray(), bytearray()

    def _add_data(self, data: bytes, start: int, end: int) -> None:
        self._content.write(data[start:end])
        self._digest.update(data[start:end])
        if not self._is_file() and self._content.tell() > MAX_REQUEST_MEGABYTES * MEGABYTE:
            raise HTTPException(413, TOO_LARGE)

    def _is_file(self) -> bool:
        return b"filename" in self._disposition and self._disposition.get(b"name") != b"job"

    def _file_name(self) -> str:
        sent = self._disposition[b"filename"]
        if self._disposition.get(b"name") == ENCODED_FILES.encode():
            name = unquote_to_bytes(sent)
        else:
            name = _ESCAPED.sub(lambda it: unquote_to_bytes(it[0]), sent)
        return name.decode(errors="surrogateescape")

    def _end_part(self) -> None:
        self._content.seek(0)
        if self._is_file():
            self._add_file(self._file_name())
        elif self._disposition.get(b"name") == b"job":
            with self._content:
                self._spec = self._read(self._content.read() or b"{}")
        else:
            field = self._disposition.get(b"name", b"").decode(errors="replace")
            raise MediakinError(
                f"The form's field {field!r} is not a file. Options go in `job`, as JSON."
            )
        self._begin_part()

    def _end(self) -> None:
        self._ended = True

    def _add_file(self, name: str) -> None:
        if not is_upload_name(name):
            raise MediakinError(f"{name!r} is not a plain relative path. Rename the file.")
        folders = _folders_of(name)
        if name in self.digests or name in self._folders or any(map(self.digests.get, folders)):
            raise _used_twice(name)
        self._count_unpacked(name)
        self._folders |= folders
        self.digests[name] = self._digest.hexdigest()
        self._unwritten[upload_key(name)] = self._content

    def _count_unpacked(self, name: str) -> None:
        if not name.lower().endswith(".zip"):
            return
        try:
            # Python's reader never gives more than the size that an entry declares.
            with zipfile.ZipFile(self._content) as archive:
                self._unpacked_size += sum(entry.file_size for entry in archive.infolist())
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            pass  # the separator reports it, like any other damaged file
        self._content.seek(0)
        limit = self._gateway.limits.max_unpacked_megabytes
        if self._unpacked_size > limit * MEGABYTE:
            raise HTTPException(
                413,
                f"With {name!r}, the upload unpacks to more than {limit:,} MB. "
                "Send less, or raise the gateway's MEDIAKIN_MAX_UNPACKED_MEGABYTES.",
            )


def check_names(sources: Sequence[str], files: Set[str]) -> None:
    """Each `upload:NAME` must be one of the files, or a folder of them."""
    folders = {""}.union(*map(_folders_of, files))
    if both := folders.intersection(files):
        raise _used_twice(min(both))
    for name in (source.removeprefix(UPLOAD) for source in sources if source.startswith(UPLOAD)):
        if name not in files and name not in folders:
            raise MediakinError(f"The upload has no file or folder {name!r}.")


def _folders_of(name: str) -> set[str]:
    return {name[:end] for end, character in enumerate(name) if character == "/"}


def _used_twice(name: str) -> MediakinError:
    return MediakinError(f"The upload uses the name {name!r} twice. Rename one.")


def _malformed(cause: object) -> HTTPException:
    return HTTPException(400, f"The multipart form is malformed: {cause}.")
