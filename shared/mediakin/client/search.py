"""Searching a job where it lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import requests

from mediakin.client.connection import Connection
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
        response = self._post("", msgspec.json.encode(asked))
        return self.gateway.decode(response, messages.SearchReply).hits

    def give_feedback(
        self, key: str, opened: Sequence[str], saved: Sequence[str], words: str = ""
    ) -> None:
        feedback = messages.Feedback(key, tuple(opened), tuple(saved), words=words)
        self._post("/feedback", msgspec.json.encode(feedback))

    def saved_hits(self) -> list[messages.SavedHit]:
        return self.gateway.get(f"{self.path}/saved", list[messages.SavedHit])

    def import_lists(self, path: Path) -> messages.ImportedLists:
        response = self._post("/lists", path.read_bytes(), "text/csv")
        return self.gateway.decode(response, messages.ImportedLists)

    def _post(self, route: str, body: bytes, kind: str = "application/json") -> requests.Response:
        _check_size(len(body))
        return self.gateway.send("POST", self.path + route, body, {"Content-Type": kind})


def _check_size(size: int) -> None:
    # Here too, since a refusal that comes in mid-upload looks like a broken connection.
    if size > messages.MAX_QUERY_MEGABYTES * MEGABYTE:
        raise MediakinError(messages.TOO_LARGE)
