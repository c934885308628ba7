"""WebDataset: a tar in which `0007.jpg`, `0007.cls` and `0007.json` are one sample."""

import posixpath
from collections import Counter, defaultdict

from mediakin.errors import BadItemError, MediakinError
from mediakin.sources.cell_text import plain_text
from mediakin.sources.columns import Columns
from mediakin.sources.files import as_reason, extension, is_readme, is_tar, named_medium
from mediakin.sources.folders import Folder, ObjectFiles, by_stem, files_under
from mediakin.sources.listing import Listing, Record
from mediakin.sources.texts import sampled
from mediakin.sources.trees import Tree
from mediakin.tables import read_table
from mediakin.tables.extensions import TABLES
from mediakin.web.seeds import FileRef

# The endings under which the format stores a number, which is a label and must not become text.
_NUMBERS = {"cls", "cls2", "class", "count", "index", "inx", "id", "label"}
_ABOUT = {"json", *_NUMBERS}
_ABOUT_SHARDS = {"json", "parquet", "idx"}
MAX_NUMBER_BYTES = 256


def sample_parts(tree: Tree) -> set[str]:
    """What follows the first dot in the names of most samples. Empty for any other tar."""
    samples = defaultdict(set)
    for folder, file in files_under(tree, ""):
        if extension(file) in TABLES - _ABOUT:
            return set()  # a folder, and perhaps its manifest
        key, _, part = file.partition(".")
        if part:
            samples[folder, key].add(part)
    counts = Counter(part for parts in samples.values() for part in parts)
    usual = {part for part, count in counts.items() if 2 * count > len(samples)}
    # `cat.1.jpg` and `cat.2.jpg` are not the parts of a cat.
    is_numbered = any(part.partition(".")[0].isdigit() for part in usual)
    is_sample = len(usual) > 1 and (not is_numbered or len(samples) > len(usual))
    return usual if is_sample and (len(samples) > 1 or usual & _ABOUT) else set()


def shard_files(tree: Tree, top: str) -> list[str]:
    """A folder's files if they are tars, and tables or notes about them. Otherwise none."""
    names = []
    for folder, file in files_under(tree, top):
        if not (is_tar(file) or is_readme(file) or extension(file) in _ABOUT_SHARDS):
            return []
        names.append(posixpath.join(folder, file))
    return names if any(map(is_tar, names)) else []


class WebDataset(Folder):
    def __init__(self, listing: Listing, tree: Tree, top: str, parts: set[str]) -> None:
        super().__init__(listing, tree, top)
        self._parts = parts
        self._columns = Columns(listing.task.job.spec.options)
        self._about: dict[str, FileRef] = {}  # of the sample that is being listed

    def _groups(self, files: list[str]) -> dict[str, list[str]]:
        samples, others = defaultdict[str, list[str]](list), list[str]()
        for file in files:
            key, _, part = file.partition(".")
            (samples[key] if part in self._parts else others).append(file)
        for key, group in by_stem(others).items():
            samples[key] += group
        return {key: sorted(group) for key, group in samples.items()}

    def _list_object(self, found: ObjectFiles, known: dict[str, str]) -> None:
        about = [name for name in found.names if extension(name) in _ABOUT]
        self._about = {name.removeprefix(f"{found.path}."): self._tree.file(name) for name in about}
        content = [name for name in found.names if name not in about]
        if content:
            super()._list_object(found._replace(names=content), known)
            return
        # A sample of text may have it all in its JSON.
        source = self._tree.source(about[-1])
        if (object_id := self._claim(found, source, known)) is not None:
            self._add(Record(object_id, source))

    def _add(self, record: Record) -> None:
        has_text = any(named_medium(it.file.source) == "text" for it in record.attachments)
        names = {posixpath.basename(it.file.source) for it in record.attachments}
        # yt-dlp's JSON repeats the `.description`, as img2dataset's does the `.txt`.
        repeated = {*map(extension, names), *(["caption"] if has_text else [])}
        for part, file in self._about.items():
            try:
                cells = self._cells(part, file)
            except (BadItemError, MediakinError) as error:
                self._listing.task.skip(record.id, file.source, as_reason(error, file.source))
                continue
            for header, cell in cells.items():
                roles = self._columns.roles(header)
                if "title" in roles:
                    record.title = sampled(plain_text(cell))
                if "text" not in roles or cell in names:  # Google Photos' title is the file's name
                    record.fields[header] = sampled(cell)
                elif header.lower() not in repeated:
                    record.text = f"{record.text}\n{plain_text(cell)}".strip()
        super()._add(record)

    def _cells(self, part: str, file: FileRef) -> dict[str, str]:
        with file.open(self._listing.task.job.work) as content:
            if extension(file.source) in _NUMBERS:
                return {part: content.read(MAX_NUMBER_BYTES).decode(errors="replace").strip()}
            values = defaultdict[str, list[str]](list)  # several, if the JSON is a list
            for row in read_table(content, file.source, self._columns.is_known):
                if row.problem:
                    raise BadItemError(row.problem)
                for header, cell in row.cells.items():
                    values[header].append(cell)
        return {header: "\n".join(cells) for header, cells in values.items() if any(cells)}
