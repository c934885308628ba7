"""The pages and media in a WARC, as if they had just been crawled."""

import gzip
import io
import os
import tempfile
import zlib
from typing import BinaryIO, cast

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader, ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from mediakin.errors import BadItemError
from mediakin.media.formats import identify
from mediakin.web.fetched import Answer, Answers, Document, Failure, Redirect
from mediakin.web.markup import MAX_PAGE_BYTES, charset_of, is_html
from mediakin.web.packs import MAX_PACKED_BYTES, Pack
from mediakin.web.urls import normalise, resolve
from mediakin.words.decoding import unzipped

MAX_RECORD_BYTES = 2 << 30
MAX_HEADER_BYTES = 1 << 20
# Pages compress about tenfold. Far more than that is a bomb.
MAX_EXPANSION = 200
CHUNK_BYTES = 1 << 20
DAMAGED = "is a damaged WARC, read only up to the damage"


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
        raise BadItemError(DAMAGED) from error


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
            raise BadItemError(f"is a WARC that unpacks to over {MAX_EXPANSION} times its size")

    def read(self, size: int) -> bytes:
        try:
            chunk = self._file.read1(size)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise BadItemError(DAMAGED) from error
        self.spend(len(chunk))
        self._expected -= len(chunk)
        if self._expected < 0:
            raise BadItemError(DAMAGED)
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
        headers = record.http_headers or record.rec_headers
        status = record.http_headers.get_statuscode() if record.http_headers else "200"
        if status.startswith("3") and (location := headers.get_header("Location")):
            return Redirect(target) if (target := resolve(url, location)) else None
        digest = record.rec_headers.get_header("WARC-Payload-Digest", "")
        if record.rec_type == "revisit":
            return self._by_digest.get(digest)
        if status != "200":
            return Failure(f"the server answered {status}", expected=True)
        document = self._document(record, headers.get_header("Content-Type", ""))
        if isinstance(document, Document) and digest:
            self._by_digest[digest] = document
        return document

    def _document(self, record: ArcWarcRecord, content_type: str) -> Document | Failure | None:
        payload = _payload(record)
        head = payload.read(CHUNK_BYTES)
        is_page = is_html(content_type, head)
        if not is_page and not identify(io.BytesIO(head)):
            return None  # a script, style sheet or font
        limit = MAX_PAGE_BYTES if is_page else MAX_RECORD_BYTES
        with tempfile.SpooledTemporaryFile(MAX_PACKED_BYTES) as content:
            chunk = head
            while chunk:
                self._source.spend(content.write(chunk))
                if content.tell() > limit:
                    return Failure(f"is larger than the limit of {limit >> 20} MB")
                chunk = payload.read(CHUNK_BYTES)
            if record.raw_stream.limit and not record.raw_stream.read(1):
                raise BadItemError(DAMAGED)
            body = self._pack.add(cast(BinaryIO, content))
        return Document(body, is_page, charset_of(content_type))


def _payload(record: ArcWarcRecord) -> BinaryIO:
    """Not `content_stream()`, which inflates a whole HTTP chunk at once."""
    stream, headers = record.raw_stream, record.http_headers or record.rec_headers
    if headers.get_header("Transfer-Encoding", "").lower() == "chunked":
        stream = ChunkedDataReader(stream)
    encoding = headers.get_header("Content-Encoding", "").lower().removeprefix("x-")
    if encoding in BufferedReader.get_supported_decompressors():
        stream = BufferedReader(stream, decomp_type=encoding)
    return cast(BinaryIO, stream)
