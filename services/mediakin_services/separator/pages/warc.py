"""The pages and media in a WARC, as if they had just been crawled."""

import gzip
import tempfile
import zlib
from typing import BinaryIO, cast

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from mediakin.errors import BadItemError
from mediakin.media.formats import identify
from mediakin.web.fetched import Answer, Answers, Document, Failure, Redirect
from mediakin.web.markup import MAX_PAGE_BYTES, charset_of, is_html
from mediakin.web.packs import MAX_PACKED_BYTES, Pack
from mediakin.web.urls import normalise, resolve

MAX_RECORD_BYTES = 2 << 30
# Pages compress about tenfold. Far more than that is a bomb.
MAX_EXPANSION = 200
CHUNK_BYTES = 1 << 20


def read_warc(file: BinaryIO, pack: Pack, answers: Answers) -> None:
    """Add its records to `answers`, up to any damage. A URL's first capture counts."""
    reader = _Reader(pack, answers, allowance=file.seek(0, 2) * MAX_EXPANSION + 2 * MAX_PAGE_BYTES)
    file.seek(0)
    zipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    try:
        # warcio's own inflating refuses a file that was zipped whole instead of by record.
        for record in WARCIterator(_Inflated(file) if zipped else file):
            reader.add(record)
    except (ArchiveLoadFailed, gzip.BadGzipFile, zlib.error, ValueError, AttributeError) as error:
        raise BadItemError("is a damaged WARC, read only up to the damage") from error


class _Inflated(gzip.GzipFile):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(fileobj=file, mode="rb")

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self.read1(-1 if size is None else size)
        except EOFError as error:  # which warcio would take for a proper end
            raise gzip.BadGzipFile from error


class _Reader:
    def __init__(self, pack: Pack, answers: Answers, allowance: int) -> None:
        self._pack = pack
        self._answers = answers
        self._allowance = allowance
        self._by_digest: dict[str, Document] = {}

    def add(self, record: ArcWarcRecord) -> None:
        url = normalise(record.rec_headers.get_header("WARC-Target-URI", ""))
        if not url or record.rec_type not in ("response", "resource", "revisit"):
            return
        if isinstance(self._answers.media.get(url), Document):
            return
        if answer := self._answer(url, record):
            self._answers.media[url] = answer
            if isinstance(answer, Document):
                if answer.is_html:
                    self._answers.pages[url] = answer
            elif not isinstance(self._answers.pages.get(url), Document):
                self._answers.pages[url] = answer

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
        stream = record.content_stream()
        with tempfile.SpooledTemporaryFile(MAX_PACKED_BYTES) as spool:
            content = cast(BinaryIO, spool)
            content.write(head := stream.read(CHUNK_BYTES))
            is_page = is_html(content_type, head)
            if not is_page and not identify(content):
                return None  # a script, style sheet or font
            limit = MAX_PAGE_BYTES if is_page else MAX_RECORD_BYTES
            limit = min(limit, self._allowance)
            content.seek(len(head))
            while content.tell() <= limit and (chunk := stream.read(CHUNK_BYTES)):
                content.write(chunk)
            self._allowance -= content.tell()
            if self._allowance < 0:
                raise BadItemError(f"unpacks to more than {MAX_EXPANSION} times its size")
            if content.tell() > limit:
                return Failure(f"is larger than the limit of {limit >> 20} MB")
            if getattr(record.raw_stream, "limit", 0) and not record.raw_stream.read(1):
                raise BadItemError("is a WARC that ends in the middle of a record")
            return Document(self._pack.add(content), is_page, charset_of(content_type))
