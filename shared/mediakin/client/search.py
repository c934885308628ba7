"""Searching a job where it lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mediakin.client.connection import JSON, Connection
from mediakin.errors import MediakinError
from mediakin.protocol import MEGABYTE
from mediakin.search import messages
from mediakin.search.query import Hit, Query, Scope
from mediakin.search.searchable import Engine, Searchable


class RemoteSearch(Searchable):
    def __init__(self, gateway: Connection, job_path: str) -> None:
        self._engine = _RemoteEngine(gateway, f"{job_path}/search")

    @property
    def searcher(self) -> Engine:
        return self._engine


@dataclass(frozen=True)
class _RemoteEngine:
    gateway: Connection
    path: str

    def search(self, query: Query, scope: Scope) -> list[Hit]:
        _check_size(sum(file.path.stat().st_size for file in query.files))
        sent = tuple(messages.SentFile(it.path.read_bytes(), it.path.name) for it in query.files)
        wanted = msgspec.structs.asdict(scope)
        asked = messages.SearchRequest(text=query.texts, files=sent, like=query.like, **wanted)
        body = _checked(msgspec.json.encode(asked))
        return self.gateway.call("POST", self.path, messages.SearchReply, body, JSON).hits

    def give_feedback(
        self, key: str, opened: Sequence[str], saved: Sequence[str], words: str
    ) -> None:
        feedback = messages.Feedback(key, tuple(opened), tuple(saved), words=words)
        body = _checked(msgspec.json.encode(feedback))
        self.gateway.send("POST", f"{self.path}/feedback", body, JSON)

    def saved_hits(self) -> list[messages.SavedHit]:
        return self.gateway.get(f"{self.path}/saved", list[messages.SavedHit])

    def import_lists(self, path: Path) -> messages.ImportedLists:
        body, csv = _checked(path.read_bytes()), {"Content-Type": "text/csv"}
        return self.gateway.call("POST", f"{self.path}/lists", messages.ImportedLists, body, csv)


def _checked(body: bytes) -> bytes:
    _check_size(len(body))
    return body


def _check_size(size: int) -> None:
    # Here too, since a refusal that comes in mid-upload looks like a broken connection.
    if size > messages.MAX_QUERY_MEGABYTES * MEGABYTE:
        raise MediakinError(messages.TOO_LARGE)
