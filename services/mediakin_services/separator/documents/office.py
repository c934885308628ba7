"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB, all parsed by anydoc on this machine."""

import io
import posixpath
import re
import struct
import zipfile
import zlib
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import anydoc
import olefile

from mediakin.errors import BadItemError
from mediakin.pipeline.unread import COMMENTS, MARGINS
from mediakin.tables.rows import unescaped
from mediakin_services.separator.documents.flow import Flow, Placed
from mediakin_services.separator.documents.packages import (
    NO_DOCUMENT,
    TOO_LARGE,
    Package,
    is_media,
)
from mediakin_services.separator.documents.records import (
    DocumentContent,
    Enclosure,
    Picture,
    Properties,
)
from mediakin_services.separator.sampling import MOST_PICTURES, spread

# Of a document's pictures, so many are looked at, since some will turn out to be icons.
MOST_CANDIDATES = 8 * MOST_PICTURES
LOGO_PAGES = 3  # a picture on so many pages is a logo or a background
DAMAGED = "is a damaged or incomplete document: open it and save it again"
ENCRYPTED = "is protected by a password: save a copy without one"

_INLINE_PICTURE = re.compile(rb"<office:binary-data>([^<]*+)</office:binary-data>")
_DAMAGE = (
    anydoc.ConvertError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    NotImplementedError,
)
_SLIDES = {"pptx", "odp"}
_WORKBOOKS = {"xlsx", "ods"}  # whose pictures anydoc does not extract


def read_rtf(content: bytes) -> DocumentContent:
    with _reasons():
        return _converted(content, "rtf")


def read_package(content: BinaryIO) -> DocumentContent:
    with _reasons(), zipfile.ZipFile(content) as archive:
        if "encrypted-package" in archive.namelist():  # as LibreOffice writes since 24.8
            raise BadItemError(ENCRYPTED)
        package = Package(archive)
        copy = package.marked_copy()
        if (kind := anydoc.format_from_bytes(copy)) is None:
            raise BadItemError(NO_DOCUMENT)
        if kind == "pptx" and not package.has_slides:
            raise BadItemError("is a presentation with no slides")
        document = _converted(copy, kind, package)
        document.properties = package.properties(is_book=kind == "epub")
        if kind == "epub":  # anydoc puts the title first, even a placeholder for one
            document.text = document.text.removeprefix(f"{package.stated_title}\n")
        for name in package.recordings():
            if recording := _part(package, name, document):
                document.enclosures.append(Enclosure(posixpath.basename(name), recording))
        return document


def read_flat(content: bytes) -> DocumentContent:
    """OpenDocument in one XML file, which is a package's content under another name."""
    content = content.replace(b"<office:document", b"<office:document-content", 1)
    content = content.replace(b"</office:document>", b"</office:document-content>")
    content, pictures = _INLINE_PICTURE.sub(b"", content), _INLINE_PICTURE.findall(content)
    kind = b"presentation" if b"<office:presentation" in content else b"text"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", b"application/vnd.oasis.opendocument." + kind)
        archive.writestr("content.xml", content)
        archive.writestr("meta.xml", content)
    document = read_package(file)
    with _reasons():
        document.pictures = [Picture(b64decode(it)) for it in spread(pictures, MOST_CANDIDATES)]
    return document


def read_compound_file(content: bytes) -> DocumentContent:
    """The container of the formats before 2007, of Outlook's messages and of encrypted files."""
    # The file is in memory, so an OSError is olefile's word for damage.
    with (
        _reasons(OSError, KeyError, OverflowError, struct.error),
        olefile.OleFileIO(io.BytesIO(content)) as container,
    ):
        if container.exists("EncryptedPackage"):
            raise BadItemError(ENCRYPTED)
        if container.exists("__properties_version1.0"):
            from mediakin_services.separator.documents.outlook import read_outlook

            return read_outlook(content)
        if (kind := anydoc.format_from_bytes(content)) is None:
            raise BadItemError("is an office document of a kind that is not read: save it as PDF")
        document = _converted(content, kind)
        document.properties = _summary(container)
        return document


@contextmanager
def _reasons(*damage: type[Exception]) -> Iterator[None]:
    damage += _DAMAGE
    try:
        yield
    except anydoc.EncryptedError as error:
        raise BadItemError(ENCRYPTED) from error
    except anydoc.ResourceLimitError as error:
        raise BadItemError(TOO_LARGE) from error
    except anydoc.UnsupportedError as error:
        raise BadItemError("is in a format too old or rare to read: save it as PDF") from error
    except damage as error:
        raise BadItemError(DAMAGED) from error


def _converted(
    content: bytes, kind: anydoc.Format, package: Package | None = None
) -> DocumentContent:
    parsed = anydoc.to_document(content, kind)
    flow = Flow(parsed)
    if kind == "xlsx":
        flow.pages = list(map(unescaped, flow.pages))
    document = DocumentContent("".join(flow.pages))
    if kind != "epub":
        document.unread = {COMMENTS, MARGINS}
    first = 1 if kind in _SLIDES else 0  # a mark stands before each slide, but between pages
    # A word processor does not note every break, and a wrong page is worse than none.
    if first or (package and len(flow.pages) == package.page_count > 1):
        document.pages = flow.pages[first:]

    assets = parsed.assets
    placed = _without_logos(flow.placed)
    if kind == "ppt":  # anydoc does not say where they stand
        placed = [Placed(asset.id, 0, "") for asset in assets]
    for asset in assets:
        if not asset.media_type.startswith("image/") and not is_media(asset.origin_part):
            document.enclosures.append(Enclosure(posixpath.basename(asset.origin_part), asset.data))
            placed = [it for it in placed if it.asset != asset.id]
    for at, page, caption in spread(placed, MOST_CANDIDATES):
        name, picture = assets[at].origin_part, assets[at].data
        if package and name in package and is_media(name):
            picture = _part(package, name, document)
        document.pictures.append(
            Picture(picture, page - first if document.pages else None, caption)
        )
    if package and kind in _WORKBOOKS and not placed:
        names = spread(package.pictures(), MOST_CANDIDATES)
        document.pictures += [Picture(_part(package, name, document)) for name in names]
    return document


def _without_logos(placed: list[Placed]) -> list[Placed]:
    """Each picture where it first stands."""
    pages = Counter(asset for asset, _ in {(it.asset, it.page) for it in placed})
    first: dict[int, Placed] = {}
    for it in placed:
        first.setdefault(it.asset, it)
    return [it for it in first.values() if pages[it.asset] < LOGO_PAGES]


def _part(package: Package, name: str, document: DocumentContent) -> bytes:
    """Empty if it cannot be had, which is no reason to lose the text."""
    try:
        with _reasons():
            return package.read(name)
    except BadItemError as error:
        cause = "damaged" if str(error) == DAMAGED else "too large"
        document.left_out.append(f"was read without {name}, which is {cause}")
        return b""


def _summary(container: olefile.OleFileIO) -> Properties:
    summary = container.get_metadata()
    author = summary.author if isinstance(summary.author, str) else ""
    if isinstance(summary.author, bytes):
        with suppress(LookupError):
            author = summary.author.decode(f"cp{(summary.codepage or 1252) & 0xFFFF}", "replace")
    saved = summary.last_saved_time
    # A time that was never set reads as the year 1601.
    return Properties(author=author, date=saved if saved and saved.year > 1980 else None)
