"""The pages and media in a WARC, as if they had just been crawled."""

import gzip
import io
import os
import re
import zlib
from contextlib import suppress
from functools import partial
from http.client import HTTPException, HTTPResponse
from socket import socket
from types import SimpleNamespace
from typing import BinaryIO, cast

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from mediakin.errors import BadItemError
from mediakin.media.formats import HEAD_BYTES, identify
from mediakin.web.codings import MAX_INFLATED_BYTES, codings_in, decoded, spooled, too_large
from mediakin.web.fetched import Answer, Answers, Document, Failure, Redirect
from mediakin.web.markup import MAX_PAGE_BYTES, charset_of, is_html, media_type
from mediakin.web.packs import Pack
from mediakin.web.urls import normalise, resolve
from mediakin.words.decoding import unzipped

MAX_RECORD_BYTES = 2 << 30
MAX_HEADER_BYTES = 1 << 20
# Pages compress about tenfold. Far more than that is a bomb.
MAX_EXPANSION = 200
DAMAGED = "is a damaged WARC, read only up to the damage"

_NO_CONTENT = re.compile("script|css|json|font|wasm")  # neither worth decoding nor missed
_CHUNK_LINE = re.compile(rb"[0-9a-fA-F]+[ \t]*(;.*)?\r?\n")


class _ArchiveError(BadItemError):
    """It concerns the whole archive, and not one record."""


def read_warc(file: BinaryIO, pack: Pack, answers: Answers) -> None:
    """Add its records to `answers`, up to any damage. A URL's first capture counts."""
    source = _Source(file)
    reader = _Reader(source, pack, answers)
    records = WARCIterator(source)
    records.reader.set_decomp(None)
    try:
        for record in records:
            source.expect(record.length)
            reader.add(record)
    except (ArchiveLoadFailed, ValueError, AttributeError, TypeError) as error:
        raise _ArchiveError(DAMAGED) from error


class _Source:
    """The archive's bytes, bounded: warcio reads a line of any length, and inflates any amount.

    Inflating here also reads a file that was zipped whole instead of record by record.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._allowance = file.seek(0, os.SEEK_END) * MAX_EXPANSION + 4 * MAX_PAGE_BYTES
        self._file = cast(io.BufferedIOBase, unzipped(file))
        self.expect(0)

    def expect(self, record_bytes: int) -> None:
        self._expected = record_bytes + MAX_HEADER_BYTES

    def spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise _ArchiveError(f"is a WARC that unpacks to over {MAX_EXPANSION} times its size")

    def read(self, size: int) -> bytes:
        try:
            chunk = self._file.read1(size)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise _ArchiveError(DAMAGED) from error
        self.spend(len(chunk))
        self._expected -= len(chunk)
        if self._expected < 0:
            raise _ArchiveError(DAMAGED)
        return chunk


class _Reader:
    def __init__(self, source: _Source, pack: Pack, answers: Answers) -> None:
        self._source = source
        self._pack = pack
        self._answers = answers
        self._by_digest: dict[str, Document] = {}

    def add(self, record: ArcWarcRecord) -> None:
        url = normalise(record.rec_headers.get_header("WARC-Target-URI", ""))
        if not url or record.rec_type not in ("response", "resource", "revisit"):
            return
        pages, media = self._answers.pages, self._answers.media
        if any(isinstance(known.get(url), Document) for known in (pages, media)):
            return
        answer = self._answer(url, record)
        if isinstance(answer, Document):
            (pages if answer.is_html else media)[url] = answer
        elif answer:
            media[url] = answer
            if isinstance(answer, Failure) and not answer.expected:
                pages[url] = answer

    def _answer(self, url: str, record: ArcWarcRecord) -> Answer | None:
        response = _final_response(record)
        headers = response or record.rec_headers
        status = response.get_statuscode() if response else "200"
        if status.startswith("3") and (location := headers.get_header("Location")):
            return Redirect(target) if (target := resolve(url, location)) else None
        digest = record.rec_headers.get_header("WARC-Payload-Digest", "")
        if record.rec_type == "revisit":
            return self._by_digest.get(digest)
        if status != "200":
            return Failure(f"the server answered {status}", expected=True)
        try:
            document = self._document(record, headers)
        except _ArchiveError:
            raise
        except BadItemError as error:
            return Failure(str(error))
        if document and digest:
            self._by_digest[digest] = document
        return document

    def _document(self, record: ArcWarcRecord, headers: StatusAndHeaders) -> Document | None:
        """None for a script, style sheet or font."""
        content_type = headers.get_header("Content-Type", "")
        codings = codings_in(partial(_all_values, headers))
        head = record.raw_stream.read(HEAD_BYTES)
        # Some archivers store the joined chunks under the headers that they came with.
        says_chunked = "chunked" in _all_values(headers, "Transfer-Encoding", "").lower()
        is_chunked = says_chunked and bool(_CHUNK_LINE.match(head))
        if codings or is_chunked:
            if _NO_CONTENT.search(media_type(content_type)):
                return None
        elif not _is_content(content_type, head):
            return None
        limit = MAX_INFLATED_BYTES if codings else MAX_RECORD_BYTES
        limit = MAX_PAGE_BYTES if is_html(content_type, head) else limit
        sent = _rest_of(record, head, limit)
        with decoded(_joined(sent, limit) if is_chunked else sent, codings, limit) as content:
            head = content.read(HEAD_BYTES)
            self._source.spend(content.seek(0, os.SEEK_END))
            if not _is_content(content_type, head):
                return None
            is_page = is_html(content_type, head)
            if is_page and content.tell() > MAX_PAGE_BYTES:
                raise too_large(MAX_PAGE_BYTES)
            return Document(self._pack.add(content), is_page, charset_of(content_type))


def _is_content(content_type: str, head: bytes) -> bool:
    return is_html(content_type, head) or bool(identify(io.BytesIO(head)))


def _final_response(record: ArcWarcRecord) -> StatusAndHeaders | None:
    """A record holds all that the server sent, and so also any 1xx before its answer."""
    response = record.http_headers
    with suppress(EOFError):
        while response and response.get_statuscode().startswith("1"):
            response = StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
    return response


def _all_values(headers: StatusAndHeaders, name: str, default: str) -> str:
    values = [value for key, value in headers.headers if key.lower() == name.lower()]
    return ",".join(values) or default


def _rest_of(record: ArcWarcRecord, head: bytes, limit: int) -> BinaryIO:
    opening = io.BytesIO(head)
    body = spooled(lambda size: opening.read(size) or record.raw_stream.read(size), limit)
    if record.raw_stream.limit:
        body.close()
        raise _ArchiveError(DAMAGED)
    return body


def _joined(chunks: BinaryIO, limit: int) -> BinaryIO:
    """Not by warcio, which holds a whole chunk in memory, and passes a damaged one on as text."""
    with HTTPResponse(cast(socket, SimpleNamespace(makefile=lambda _: chunks))) as response:
        response.chunked, response.chunk_left = True, None
        try:
            return spooled(response.read, limit)
        except HTTPException as error:
            raise BadItemError("its chunked content is damaged or cut short") from error
