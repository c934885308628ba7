"""Playable excerpts of any recording. They are always encoded anew: no original is ever served."""

import tempfile
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse

from mediakin.collection.originals import Originals
from mediakin.errors import BadItemError
from mediakin.explorer.clips import CLIP_TYPES, clip_key, clip_store, cut_original
from mediakin.isolation.child import ProcessDiedError
from mediakin.isolation.pool import ProcessPool
from mediakin.objects import Item
from mediakin.result.files import ResultFiles
from mediakin.storage.store import Store

_PATIENCE_SECONDS = 60
_KEPT_CLIPS = 1000  # of some 50 KB each


class Playback:
    def __init__(self) -> None:
        self._cutter = ProcessPool(1, _PATIENCE_SECONDS)
        self._kept: list[Path] = []

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="mediakin-clips-")

    def clip(self, result: ResultFiles, originals: Originals, item: Item) -> Response:
        """From a file, since Safari plays only what it can ask for in ranges."""
        if item.medium not in CLIP_TYPES or not item.digest.isalnum():
            raise HTTPException(404, "Only sound and video can be played.")
        path = Path(self._scratch.name, clip_key(item))
        if not path.exists():
            Store(path.parent).write(path.name, self._content(result, originals, item))
            self._kept.append(path)
            if len(self._kept) > _KEPT_CLIPS:
                with suppress(OSError):
                    self._kept.pop(0).unlink()
        return FileResponse(path, media_type=CLIP_TYPES[item.medium])

    def _content(self, result: ResultFiles, originals: Originals, item: Item) -> bytes:
        with suppress(FileNotFoundError):
            return clip_store(result).read(clip_key(item))
        try:
            return self._cutter.call(partial(cut_original, originals, item))
        except BadItemError as error:
            raise HTTPException(404, f"Cannot play this: {error}.") from error
        except ProcessDiedError as error:
            raise HTTPException(
                404, "Cannot play this: it crashed or stalled its decoder."
            ) from error
