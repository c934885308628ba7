"""Submitting a job, following it, and fetching its result."""

import shutil
import time
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Unpack
from urllib.parse import quote, urlencode

import msgspec

from mediakin.client.classify import RemoteClassification
from mediakin.client.connection import JSON, Connection, GatewayError
from mediakin.client.form import Form
from mediakin.client.search import RemoteSearch
from mediakin.client.sources import gather, unsent
from mediakin.errors import MediakinError
from mediakin.explanation.records import DEFAULT_MISFILED, Crosstab, Explanation
from mediakin.options import Location, checked_options, plain_options, several
from mediakin.pipeline.addition import inherited_columns
from mediakin.pipeline.plan import StageProgress
from mediakin.protocol import JobStatus, Limits, ObjectSummary, Page, Removal
from mediakin.result.folder import OutputFolder, is_result
from mediakin.result.paths import RUN
from mediakin.result.records import HistoryItem, PredictedCluster, RunInfo
from mediakin.search.query import Strings
from mediakin.sources.frames import Given, Vectors, as_sources
from mediakin.tables.labels import GivenLabels, as_labels

if TYPE_CHECKING:
    from mediakin.api.predicting import PredictionOptions
    from mediakin.api.result import Result
    from mediakin.editing.refits import Preview
    from mediakin.explorer.whole import WholeObject

_POLL_SECONDS = 0.2
_KEPT_JOBS = 16


class Client:
    """`url` is the gateway's address, or the whole link that `mediakin serve` prints.

    `token` defaults to the link's, then to MEDIAKIN_TOKEN. If the gateway goes away, calls wait
    `patience` seconds for its return.
    """

    def __init__(self, url: str, token: str | None = None, *, patience: float = 300) -> None:
        self._gateway = Connection(url, token, patience)
        # Asking again would make three requests of each prediction.
        self._limits = cache(lambda: self._gateway.get("/api/limits", Limits))
        self._base_info = lru_cache(_KEPT_JOBS)(self.info)  # for its columns, which never change

    def submit(
        self,
        sources: Given,
        *,
        name: str = "",
        embeddings: Vectors = None,
        labels: GivenLabels | None = None,
        add_to: str | None = None,
        refit: bool = False,
        encoders: Iterable[Location] = (),
        sync: bool = False,
        idempotency_key: str | None = None,
        on_upload: Callable[[int, int], None] = lambda sent, total: None,
        **options: object,
    ) -> JobStatus:
        """Start a job, with the options of `mediakin.run`.

        Local files, folders and frames are uploaded. URLs, and `server:PATH` for a path under the
        gateway's input root, are passed on. With `add_to`, the new job's result is that job's
        with the sources added, as by `mediakin.add`.
        """
        self._limits.cache_clear()
        fields: dict[str, object] = {"name": name, "add_to": add_to, "refit": refit, "sync": sync}
        fields |= {} if labels is None else {"labels": as_labels(labels)}
        fields |= {"encoders": several(encoders)} if encoders else {}
        request = self._request(sources, embeddings, options, add_to, fields, on_upload)
        with request as (body, headers):
            headers = headers | _once(idempotency_key)
            return self._gateway.call("POST", "/api/jobs", JobStatus, body, headers)

    def rerun(
        self,
        job_id: str,
        *,
        name: str = "",
        labels: GivenLabels | None = None,
        encoders: Iterable[Location] | None = None,
        idempotency_key: str | None = None,
        **options: object,
    ) -> JobStatus:
        """Start a job as that one was started, but for these options. Nothing is uploaded again."""
        fields: dict[str, object] = {"name": name}
        fields |= {key: options.pop(key) for key in options.keys() & {"add_to", "refit", "sync"}}
        fields |= {} if labels is None else {"labels": as_labels(labels)}
        fields |= {} if encoders is None else {"encoders": several(encoders)}
        # Only the gateway can check them, beside those that stay.
        body = msgspec.json.encode(fields | plain_options(options))
        headers = JSON | _once(idempotency_key)
        return self._gateway.call("POST", f"{_path(job_id)}/rerun", JobStatus, body, headers)

    def predict(
        self,
        job_id: str,
        sources: Given,
        *,
        embeddings: Vectors = None,
        **options: "Unpack[PredictionOptions]",
    ) -> list[PredictedCluster]:
        """As `Result.predict`, by a finished job. The sources are as in `submit`."""
        request = self._request(sources, embeddings, options, job_id, {}, lambda sent, total: None)
        with request as (body, headers):
            route = f"{_path(job_id)}/predict"
            return self._gateway.call("POST", route, list[PredictedCluster], body, headers)

    def remove(self, job_id: str, ids: Iterable[str]) -> HistoryItem:
        """As `Result.remove`. Other jobs keep their copies, also the one that it was added to."""
        body = msgspec.json.encode(Removal(several(ids)))
        return self._gateway.call("POST", f"{_path(job_id)}/remove", HistoryItem, body, JSON)

    def preview(self, refit_id: str) -> "Preview":
        """What a finished refit with no sources would move in the job that it refits."""
        from mediakin.editing.refits import Preview

        return self._gateway.get(f"{_path(refit_id)}/preview", Preview)

    def apply(self, refit_id: str) -> HistoryItem:
        """Make such a refit an entry of that job's history. The refit's own job is deleted."""
        return self._gateway.call("POST", f"{_path(refit_id)}/apply", HistoryItem)

    def info(self, job_id: str) -> RunInfo:
        """A finished job's run.json. The last of its `additions` tells what a sync found."""
        return self._gateway.get(f"{_path(job_id)}/files/{RUN}", RunInfo)

    def status(self, job_id: str) -> JobStatus:
        return self._gateway.get(_path(job_id), JobStatus)

    def jobs(self, offset: int = 0, limit: int = 100) -> list[JobStatus]:
        """The newest first."""
        return self._gateway.get(f"/api/jobs?offset={offset}&limit={limit}", Page[JobStatus]).items

    def wait(
        self,
        job_id: str,
        on_progress: Callable[[list[StageProgress]], None] = lambda _: None,
        on_waiting: Callable[[tuple[str, ...]], None] = lambda _: None,
    ) -> JobStatus:
        """Follow a job to its success. Raises MediakinError if it fails or is cancelled.

        `on_waiting` hears of services that the job needs and that have no worker.
        """
        unserved: tuple[str, ...] = ()
        while True:
            status = self.status(job_id)
            on_progress(list(status.stages))
            if status.waiting_for and status.waiting_for != unserved:
                on_waiting(status.waiting_for)
            unserved = status.waiting_for
            if status.state == "succeeded":
                return status
            if status.state == "cancelled":
                raise MediakinError(f"Job {job_id} was cancelled.")
            if status.state == "failed":
                raise MediakinError(f"Job {job_id} failed: {status.error}")
            time.sleep(_POLL_SECONDS)

    def cancel(self, job_id: str) -> JobStatus:
        return self._gateway.call("POST", f"{_path(job_id)}/cancel", JobStatus)

    def retry(self, job_id: str) -> JobStatus:
        return self._gateway.call("POST", f"{_path(job_id)}/retry", JobStatus)

    def delete(self, job_id: str) -> None:
        self._gateway.send("DELETE", _path(job_id))

    def objects(
        self, job_id: str, *, where: Strings = (), offset: int = 0, limit: int = 100
    ) -> Page[ObjectSummary]:
        """A finished job's objects, or those that meet conditions such as "price < 20"."""
        query = _query(where=several(where), offset=offset, limit=limit)
        return self._gateway.get(f"{_path(job_id)}/objects{query}", Page[ObjectSummary])

    def whole_object(self, job_id: str, object_id: str) -> "WholeObject":
        """An object's whole texts, items, columns, class and copies."""
        from mediakin.explorer.whole import WholeObject

        return self._gateway.get(f"{_path(job_id)}/object{_query(id=object_id)}", WholeObject)

    def download_item(self, job_id: str, name: str, out: Location) -> None:
        """Write the original of an item, which `whole_object` names, to a new file."""
        self._gateway.download(f"{_path(job_id)}/items/{quote(name, safe='')}", _new_file(out))

    def explain(self, job_id: str, columns: Strings = ()) -> Explanation:
        """As `Result.explain`."""
        query = _query(column=several(columns))
        return self._gateway.get(f"{_path(job_id)}/explanation{query}", Explanation)

    def crosstab(self, job_id: str, column: str, *, n: int = DEFAULT_MISFILED) -> Crosstab:
        """As `Result.crosstab`."""
        return self._gateway.get(f"{_path(job_id)}/crosstab{_query(column=column, n=n)}", Crosstab)

    def export(self, job_id: str, out: Location, *, where: Strings = ()) -> None:
        """Write a new .csv, .jsonl or .parquet file, or a .zip with a folder per cluster."""
        path = _new_file(out)
        if (kind := path.suffix.lower()[1:]) not in ("csv", "jsonl", "parquet", "zip"):
            raise MediakinError("Name a file that ends in .csv, .jsonl, .parquet or .zip.")
        self._gateway.download(f"{_path(job_id)}/export/{kind}{_query(where=several(where))}", path)

    def searcher(self, job_id: str) -> RemoteSearch:
        """A finished job's `search`, `give_feedback` and `import_lists`, as a `Result` has them."""
        return RemoteSearch(self._gateway, _path(job_id))

    def classification(self, job_id: str) -> RemoteClassification:
        """A finished job's labels, training on them, and its report and predictions."""
        return RemoteClassification(self._gateway, _path(job_id))

    def download(self, job_id: str, out: Location, *, overwrite: bool = False) -> "Result":
        """Put the whole result in `out`. An earlier result there stays whole until that is done."""
        from mediakin.api.result import Result
        from mediakin.result.replacing import refuse_poorer

        folder = OutputFolder(Path(out).expanduser().absolute())
        with folder.claimed():
            if not overwrite:
                folder.refuse_to_discard()
            scratch = folder.workspace / "download"
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(parents=True)
            try:
                self._gateway.download(f"{_path(job_id)}/result.zip", scratch / "result.zip")
                self._unpack(scratch / "result.zip", scratch / "result")
                if not overwrite:
                    refuse_poorer(folder.path, scratch / "result")
                folder.publish(scratch / "result")
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                with suppress(OSError):  # it may hold an interrupted local run
                    folder.workspace.rmdir()
        return Result.open(folder.path)

    @contextmanager
    def _request(
        self,
        sources: Given,
        embeddings: Vectors,
        options: Mapping[str, object],
        base_job: str | None,
        fields: Mapping[str, object],
        on_upload: Callable[[int, int], None],
    ) -> Iterator[tuple[Form | bytes, dict[str, str]]]:
        """Its body and headers."""
        checked = checked_options(options)
        # This comes first so that a wrong token or address shows before a folder is walked.
        self._limits()
        # The columns that an earlier job was told of decide which files a manifest needs.
        columns = {}
        with suppress(GatewayError):  # the request itself is then refused, with the cause
            columns = inherited_columns(self._base_info(base_job), options) if base_job else {}
        with as_sources(sources, embeddings, to_upload=True) as named:
            remote_sources, files = gather(named, replace(checked, **columns), tuple(columns))
            given = {name: getattr(checked, name) for name in options}
            if fields.get("sync"):
                given["unsent"] = list(unsent(named, remote_sources))
            job = msgspec.json.encode({"sources": remote_sources, **fields, **given})
            body = Form(job, files, on_upload) if files else job
            if self._limits().upload_excess(len(body), len(files)):
                self._limits.cache_clear()  # the operator may have raised them since
            if excess := self._limits().upload_excess(len(body), len(files)):
                raise MediakinError(excess)
            yield body, {"Content-Type": body.content_type} if isinstance(body, Form) else JSON

    def _unpack(self, archive: Path, folder: Path) -> None:
        try:
            with zipfile.ZipFile(archive) as entries:
                entries.extractall(folder)
        except zipfile.BadZipFile as error:
            raise MediakinError("The download is damaged. Try again.") from error
        if not is_result(folder):
            raise MediakinError(f"What {self._gateway.url} sent is not a mediakin result.")


def _once(key: str | None) -> dict[str, str]:
    """With this header, sending again after a lost answer starts no second job."""
    return {"Idempotency-Key": quote(key or uuid.uuid4().hex)}


def _path(job_id: str) -> str:
    return f"/api/jobs/{quote(job_id, safe='')}"


def _new_file(out: Location) -> Path:
    if (path := Path(out).expanduser()).exists():
        raise MediakinError(f"{path} exists. Name a new file.")
    return path


def _query(**parameters: object) -> str:
    return f"?{urlencode(parameters, doseq=True)}"
