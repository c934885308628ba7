"""Searching a job where it lies."""

from pathlib import Path

import msgspec
import requests

from mediakin.client.connection import Connection
from mediakin.client.messages import MEGABYTE
from mediakin.errors import MediakinError
from mediakin.medium import Medium
from mediakin.search.messages import (
    MAX_QUERY_MEGABYTES,
    TOO_LARGE,
    Feedback,
    ImportedLists,
    SearchReply,
    SearchRequest,
    SentFile,
)
from mediakin.search.query import (
    DEFAULT_HITS,
    DEFAULT_LEVEL,
    Hit,
    Level,
    Location,
    Locations,
    Query,
    Strings,
    several,
)


class RemoteSearch:
    def __init__(self, gateway: Connection, job_path: str) -> None:
        self._gateway = gateway
        self._path = f"{job_path}/search"

    def search(
        self,
        text: Strings = (),
        *,
        files: Locations = (),
        like: Strings = (),
        only: Medium | None = None,
        n: int = DEFAULT_HITS,
        level: Level = DEFAULT_LEVEL,
    ) -> list[Hit]:
        query = Query.of(text, files, like)
        _check_size(sum(file.path.stat().st_size for file in query.files))
        sent = tuple(SentFile(file.path.read_bytes(), file.path.name) for file in query.files)
        asked = SearchRequest(
            text=query.texts, files=sent, like=query.like, only=only, n=n, level=level
        )
        body = msgspec.json.encode(asked)
        response = self._gateway.persist(lambda: self._post("", body))
        return self._gateway.decode(response, SearchReply).hits

    def give_feedback(
        self,
        text: Strings = (),
        *,
        files: Locations = (),
        like: Strings = (),
        opened: Strings = (),
        saved: Strings = (),
    ) -> None:
        feedback = Feedback(Query.of(text, files, like).key, several(opened), several(saved))
        self._gateway.persist(lambda: self._post("/feedback", msgspec.json.encode(feedback)))

    def import_lists(self, table: Location) -> ImportedLists:
        body = Path(table).expanduser().read_bytes()
        response = self._gateway.persist(lambda: self._post("/lists", body, "text/csv"))
        return self._gateway.decode(response, ImportedLists)

    def _post(self, route: str, body: bytes, kind: str = "application/json") -> requests.Response:
        _check_size(len(body))
        return self._gateway.request(
            "POST", self._path + route, data=body, headers={"Content-Type": kind}
        )


def _check_size(size: int) -> None:
    # Here too, since a refusal that comes in mid-upload looks like a broken connection.
    if size > MAX_QUERY_MEGABYTES * MEGABYTE:
        raise MediakinError(TOO_LARGE)
