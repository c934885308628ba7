"""Encoding queries in child processes, which keep their models warm and may die of a bad file."""

from typing import TYPE_CHECKING

from mediakin.errors import MediakinError
from mediakin.pipeline.process import ProcessDiedError
from mediakin.search.query import QueryFile
from mediakin_services.gateway.children import WatchedChild

if TYPE_CHECKING:
    from mediakin.search.encoding import Reading, Sensed

# For one example. The first one on a machine may have to download and build its model.
PATIENCE_SECONDS = 280


class QueryEncoders:
    """Texts have a process of their own, so that none waits for a video."""

    def __init__(self) -> None:
        self._texts, self._files = WatchedChild(PATIENCE_SECONDS), WatchedChild(PATIENCE_SECONDS)

    def sense(self, reading: "Reading", example: str | QueryFile) -> "list[Sensed]":
        from mediakin.search.encoding import sense

        child = self._texts if isinstance(example, str) else self._files
        try:
            return child.call(sense, reading, example)
        except ProcessDiedError as error:
            name = "the text" if isinstance(example, str) else example.name
            raise MediakinError(
                f"Cannot search by {name}: it crashed or stalled the process that read it."
            ) from error
