"""Telling what each source is, and handing it to its reader."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import BinaryIO, TextIO

from mediakin.errors import BadItemError, MediakinError
from mediakin.media.formats import HEAD_BYTES
from mediakin.pipeline.job import upload_name
from mediakin.sources.bucket_tree import BucketTree
from mediakin.sources.columns import CONTENT_ROLES, Columns
from mediakin.sources.files import DOCUMENTS, extension, is_tar, open_listed
from mediakin.sources.folder_manifests import ManifestFolder
from mediakin.sources.folders import Folder, is_clutter
from mediakin.sources.listing import Listing
from mediakin.sources.manifests import Manifest
from mediakin.sources.parquet_folders import ParquetPart, parquet_parts
from mediakin.sources.trees import DiskTree, StoredTree, Tree
from mediakin.sources.unpacking import Unpacked
from mediakin.sources.webdataset import WebDataset, sample_parts, shard_files
from mediakin.storage.store import S3
from mediakin.tables import ZIP, Row, read_table
from mediakin.tables.extensions import TABLES, WORKBOOKS
from mediakin.tables.rows import lines
from mediakin.web.seeds import FileRef, PageSeed
from mediakin.web.urls import is_url, without_login
from mediakin.words.decoding import open_text
from mediakin.words.locations import UPLOAD

MANIFEST = "objects.jsonl"

_PLAIN = {"", "txt", "lst", "list", "urls"}
_TAR_MAGIC = (b"ustar\0", b"ustar  \0")
# An office document or a book is a zip too, which its first file's name gives away.
_PACKAGE = re.compile(rb".{30}(?:mimetype|\[Content_Types\]|_rels/|docProps/)", re.DOTALL)
_SITEMAP = re.compile(rb"<(\w+:)?(urlset|sitemapindex)[\s>]")


class Sources:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._task = listing.task
        self._columns = Columns(self._task.job.spec.options)
        self._uploaded_tars = Unpacked()
        # Files that were named one by one, by folder, so that `a.jpg a.txt` is one object too.
        self._loose: defaultdict[tuple[Tree, str], list[str]] = defaultdict(list)

    def list_all(self, disk: DiskTree | None = None) -> None:
        sources = self._task.job.spec.sources
        disk = disk or DiskTree(self._task)
        uploads = self._uploads(any(source.startswith(UPLOAD) for source in sources))
        buckets = cache(partial(BucketTree, self._task))
        for source in dict.fromkeys(sources):
            if is_url(source):
                self._listing.seeds.sites.append(source)
            elif source.startswith(UPLOAD):
                self._list(uploads, source.removeprefix(UPLOAD) or _only_file(uploads, ""))
            elif source.startswith(S3):
                bucket, _, key = source.removeprefix(S3).partition("/")
                self._list(buckets(bucket), key)
            else:
                self._list(disk, Path(source).as_posix())
        for (tree, folder), files in self._loose.items():
            Folder(self._listing, tree, folder).list_files(sorted(files))

    def _uploads(self, wanted: bool) -> StoredTree:
        keys = {upload_name(key): key for key in (self._task.job.uploads.keys() if wanted else [])}
        files = {name: FileRef(UPLOAD + name, key=f"uploads/{key}") for name, key in keys.items()}
        return StoredTree(UPLOAD, files)

    def _list(self, tree: Tree, name: str) -> None:
        try:
            if tree.is_folder(name):
                self._list_folder(tree, name)
            else:
                self._list_file(tree, name)
        except BadItemError as error:
            self._task.skip("", tree.source(name), str(error))

    def _list_folder(self, tree: Tree, folder: str, is_unpacked: bool = False) -> None:
        top = next(tree.walk(folder), None)
        files = top[2] if top else []
        # That is how a disk that is not mounted looks. Alone, it leaves nothing to cluster.
        if top and not top[1] and not files and len(self._task.job.spec.sources) > 1:
            raise BadItemError("is an empty folder")
        if MANIFEST in files:
            self._list(tree, posixpath.join(folder, MANIFEST))
        # Archives within archives could multiply without bound.
        elif not is_unpacked and (shards := shard_files(tree, folder)):
            for name in shards:
                if is_tar(name):
                    self._list(tree, name)
                else:
                    self._task.skip("", tree.source(name), "describes tars, which are read instead")
        elif parts := parquet_parts(tree, folder):
            for name in parts:
                with open_listed(self._task, tree.file(name)) as content:
                    ParquetPart(self._listing, tree, folder, name).list_rows(content)
        elif top and (only := _only_file(tree, folder)) != folder and self._is_data(tree, only):
            self._list(tree, only)
        else:
            ManifestFolder(self._listing, tree, folder).list_all()

    def _list_file(self, tree: Tree, name: str) -> None:
        file = tree.file(name)
        with open_listed(self._task, file) as content:
            head = content.read(HEAD_BYTES)
            content.seek(0)
            kind = extension(name.lower().removesuffix(".gz"))
            if kind == "warc" or head.startswith(b"WARC/"):
                self._listing.seeds.warcs.append(file)
            elif kind == "xml" and (name.lower().endswith(".gz") or _SITEMAP.search(head)):
                self._listing.seeds.sitemaps.append(file)
            elif kind == "zip" or (head.startswith(ZIP) and not (kind or _PACKAGE.match(head))):
                self._list_zip(content, file.source)
            elif is_tar(name) or (head.startswith(_TAR_MAGIC, 257) and not kind):
                self._list_tar(content, file.source)
            elif kind in _PLAIN | TABLES and _is_url_list(content):
                self._list_urls(content)
            elif kind == "npy" or self._is_manifest(kind, content, file.source):
                Manifest(self._listing, tree, name).list_rows(content)
            else:
                self._loose[tree, posixpath.dirname(name)].append(posixpath.basename(name))

    def _list_zip(self, content: BinaryIO, source: str) -> None:
        from mediakin.sources.zips import unpack_zip

        self._list_unpacked(unpack_zip(self._task, content, source))

    def _list_tar(self, content: BinaryIO, source: str) -> None:
        from mediakin.sources.tars import unpack_tar

        tree = unpack_tar(self._task, content, source, self._uploaded_tars)
        if parts := sample_parts(tree):
            WebDataset(self._listing, tree, _top_folder(tree), parts).list_all()
        else:
            self._list_unpacked(tree)

    def _list_unpacked(self, tree: Tree) -> None:
        only = _only_file(tree, top := _top_folder(tree))
        if extension(only) in TABLES:
            self._list(tree, only)
        else:
            self._list_folder(tree, top, is_unpacked=True)

    def _list_urls(self, content: BinaryIO) -> None:
        with open_text(content, errors="replace") as text:
            self._listing.seeds.pages.extend(PageSeed(without_login(url)) for url in _entries(text))

    def _is_manifest(self, kind: str, content: BinaryIO, source: str) -> bool:
        """Among documents, named with it or in its result, a workbook may be one more of them."""
        if kind not in WORKBOOKS:
            return kind in TABLES or (kind in _PLAIN and self._is_table(content, source))
        if not {*DOCUMENTS, "mbox"}.isdisjoint(map(extension, self._task.job.spec.sources)):
            return self._lists_objects(content, source)
        earlier = self._listing.earlier
        return not earlier or self._lists_objects(content, source) or not earlier.has_documents()

    def _is_data(self, tree: Tree, name: str) -> bool:
        """A workbook in a folder may as well be a document."""
        if extension(name) not in WORKBOOKS:
            return extension(name) in TABLES
        with suppress(BadItemError), open_listed(self._task, tree.file(name)) as content:
            return self._lists_objects(content, tree.source(name))
        return False

    def _lists_objects(self, content: BinaryIO, source: str) -> bool:
        row = self._first_row(content, source)
        return row is not None and any(self._columns.roles(it) & CONTENT_ROLES for it in row.cells)

    def _is_table(self, content: BinaryIO, source: str) -> bool:
        """Excel saves tab-separated tables as `.txt`."""
        row = self._first_row(content, source)
        if row is None or row.number > 10:
            return False
        return sum(map(self._columns.is_known, row.cells)) > 1

    def _first_row(self, content: BinaryIO, source: str) -> Row | None:
        with suppress(MediakinError):
            return next(read_table(content, source, self._columns.is_known), None)
        return None


def _is_url_list(content: BinaryIO) -> bool:
    with suppress(BadItemError), open_text(content, errors="replace") as text:
        first = list(islice(_entries(text), 20))
        urls = [entry for entry in first if is_url(entry) and len(entry.split()) == 1]
        return len(urls) > len(first) / 2 and is_url(first[0])
    return False


def _entries(text: TextIO) -> Iterator[str]:
    stripped = (line.strip().strip('"') for line in lines(text))
    return (line for line in stripped if line.lower() not in {"", "url", "urls"} and line[0] != "#")


def _top_entries(tree: Tree, folder: str) -> tuple[list[str], list[str]]:
    _, folders, files = next(tree.walk(folder))
    return [*filterfalse(is_clutter, folders)], [*filterfalse(is_clutter, files)]


def _top_folder(archive: Tree) -> str:
    """Packing a folder puts it inside the archive, whole."""
    folders, files = _top_entries(archive, "")
    return folders[0] if len(folders) == 1 and not files else ""


def _only_file(tree: Tree, folder: str) -> str:
    """The folder's file if it holds nothing else; otherwise the folder."""
    folders, files = _top_entries(tree, folder)
    return posixpath.join(folder, files[0]) if len(files) == 1 and not folders else folder
