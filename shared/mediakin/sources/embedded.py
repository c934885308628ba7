"""Files that lie in a manifest's own cells."""

import io
from contextlib import ExitStack
from pathlib import PureWindowsPath

from mediakin.sources.unpacking import PACK_BYTES
from mediakin.storage.store import Store
from mediakin.web.packs import Pack
from mediakin.web.seeds import FileRef


class EmbeddedFiles(ExitStack):
    """They can be read once the `with` block has ended."""

    def __init__(self, work: Store) -> None:
        super().__init__()
        self._work = work
        self._pack: Pack | None = None
        self._bytes = 0

    def add(self, row_source: str, name: str, content: bytes) -> FileRef:
        if self._pack is None or self._bytes > PACK_BYTES:
            self.close()
            self._pack, self._bytes = self.enter_context(Pack(self._work)), 0
        self._bytes += len(content)
        source = f"{row_source}/{PureWindowsPath(name).name}" if name else f"{row_source} (inline)"
        return self._pack.add(io.BytesIO(content)).as_file(source)
