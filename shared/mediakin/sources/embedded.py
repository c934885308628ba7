"""Files that lie in a manifest's own cells."""

import io
from pathlib import PureWindowsPath

from mediakin.sources.unpacking import Packs
from mediakin.web.seeds import FileRef


class EmbeddedFiles(Packs):
    def add(self, row_source: str, name: str, content: bytes) -> FileRef:
        source = f"{row_source}/{PureWindowsPath(name).name}" if name else f"{row_source} (inline)"
        return self.packed(io.BytesIO(content), source)
