"""Items as a browser needs them: originals, and excerpts and copies that are encoded on demand."""

import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse

from mediakin.collection.originals import Originals
from mediakin.errors import BadItemError
from mediakin.explorer.clips import (
    CLIP_TYPES,
    CONVERTED_TYPES,
    MOVED,
    clip_key,
    clip_store,
    convert_original,
    cut_original,
)
from mediakin.isolation.child import ProcessDiedError
from mediakin.isolation.pool import ProcessPool
from mediakin.objects import Item
from mediakin.result.files import ResultFiles
from mediakin.storage.digests import noted_digest
from mediakin.storage.store import Store

_CUTTING_SECONDS = 60
_CONVERTING_SECONDS = 280  # a browser waits 300
_KEPT_BYTES = 1_000_000_000  # in the temporary folder; the newest file stays, whatever its size


class Playback:
    def __init__(self) -> None:
        self._cutter = ProcessPool(1, _CUTTING_SECONDS)
        self._converter = ProcessPool(2, _CONVERTING_SECONDS)  # so that a video holds up no picture
        self._kept: dict[Path, int] = {}  # sizes, the oldest first
        self._keeping = threading.Lock()

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="mediakin-clips-")

    def original(self, originals: Originals, item: Item) -> BinaryIO:
        """A player asks again at each seek, so a large file is hashed, or fetched, only once."""
        path = self._path(item, item.digest)
        with suppress(FileNotFoundError):
            return path.open("rb")
        file = originals.open(item, partial(noted_digest, work=Store(path.parent)))
        if file is None:
            raise HTTPException(404, f"Cannot show this: {MOVED}.")
        if _is_temporary(file):
            with file:
                self._keep(path, file)
            return path.open("rb")
        return file

    def clip(self, result: ResultFiles, originals: Originals, item: Item) -> Response:
        if item.medium not in CLIP_TYPES:
            raise HTTPException(404, "Only sound and video can be played.")

        def content() -> bytes:
            with suppress(FileNotFoundError):
                return clip_store(result).read(clip_key(item))
            return self._cutter.call(partial(cut_original, originals, item))

        return self._encoded(self._path(item, clip_key(item)), content, CLIP_TYPES[item.medium])

    def converted(self, originals: Originals, item: Item) -> Response:
        if item.medium not in CONVERTED_TYPES:
            raise HTTPException(404, "Only pictures, sound and video can be converted.")
        content = partial(self._converter.call, partial(convert_original, originals, item))
        path = self._path(item, f"{item.digest}.{item.medium}")
        return self._encoded(path, content, CONVERTED_TYPES[item.medium])

    def _path(self, item: Item, name: str) -> Path:
        if not item.digest.isalnum():  # a result may come from anyone
            raise HTTPException(404, "Cannot show this: the result is damaged.")
        return Path(self._scratch.name, name)

    def _encoded(self, path: Path, content: Callable[[], bytes], media_type: str) -> Response:
        """From a file, since Safari plays only what it can ask for in ranges."""
        try:
            if not path.exists():
                self._keep(path, content())
        except BadItemError as error:
            raise HTTPException(404, f"Cannot show this: {error}.") from error
        except ProcessDiedError as error:
            raise HTTPException(
                404, "Cannot show this: it crashed or stalled its decoder."
            ) from error
        return FileResponse(path, media_type=media_type)

    def _keep(self, path: Path, content: bytes | BinaryIO) -> None:
        Store(path.parent).write(path.name, content)
        with self._keeping:
            self._kept[path] = path.stat().st_size
            for old in [it for it in self._kept if it != path]:
                if sum(self._kept.values()) <= _KEPT_BYTES:
                    break
                del self._kept[old]
                with suppress(OSError):
                    old.unlink()


def _is_temporary(file: BinaryIO) -> bool:
    """As the copy of a file in a bucket is."""
    with suppress(OSError):  # one in memory has no descriptor
        return os.fstat(file.fileno()).st_nlink == 0
    return False
