"""Progress by stage, on standard error: bars in a terminal, plain lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import click

from mediakin_services.cli.forecast import Forecast, label

if TYPE_CHECKING:
    from rich.progress import TaskID

    from mediakin.pipeline.plan import StageProgress

Show = Callable[[list["StageProgress"]], None]
Say = Callable[[str], None]

# In a log, the pause between lines about unfinished stages doubles from the first to the last.
FIRST_PAUSE, LAST_PAUSE = 30, 1800
# The stages that take most of a run, and its end. Others are logged only if they outlast a pause.
_LOGGED_WHEN_DONE = (": encode", ": derive text", ": pages", ": files", ": MB", ": report")


@contextmanager
def show_progress(
    options: Mapping[str, object] | None = None, clock: Callable[[], float] = time.monotonic
) -> Iterator[Show]:
    """`options` are given for a new job. The user may still change its preset, unless it adds."""
    forecast = Forecast(
        options is not None
        and "add_to" not in options
        and options.get("preset") not in ("fast", "classic")
    )
    with _bars() if sys.stderr.isatty() else _lines(clock) as (show_rows, say), _notices(say):

        def show(stages: list["StageProgress"]) -> None:
            show_rows(stages)
            for notice in forecast.notices(stages, clock()):
                say(notice)

        yield show


class _Forward(logging.Handler):
    def __init__(self, say: Say) -> None:
        super().__init__()
        self._say = say

    def emit(self, record: logging.LogRecord) -> None:
        self._say(record.getMessage())


@contextmanager
def _notices(say: Say) -> Iterator[None]:
    """What the workers log, such as how far a model's download has come."""
    handler = _Forward(say)
    logging.getLogger("mediakin").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("mediakin").removeHandler(handler)


@contextmanager
def _lines(clock: Callable[[], float]) -> Iterator[tuple[Show, Say]]:
    say, finished = partial(click.echo, err=True), set()
    pause, last = FIRST_PAUSE, clock()

    def show(stages: list["StageProgress"]) -> None:
        nonlocal pause, last
        if is_due := clock() - last >= pause:
            pause, last = min(2 * pause, LAST_PAUSE), clock()
        is_crawling = any(it.crawl and it.crawl.pages_waiting for it in stages)
        for name, done, total in _rows(stages):
            if done < total or (is_crawling and name.startswith("crawler")):
                if is_due:
                    say(f"{name} {done}/{total}")
            elif name.endswith(_LOGGED_WHEN_DONE) and name not in finished:
                finished.add(name)
                say(f"{name} {done}/{total}")

    yield show, say


@contextmanager
def _bars() -> Iterator[tuple[Show, Say]]:
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
    )
    rows: dict[str, TaskID] = {}

    def show(stages: list["StageProgress"]) -> None:
        for name, done, total in _rows(stages):
            if name not in rows:
                rows[name] = bars.add_task(name)
            bars.update(rows[name], completed=done, total=total)

    with bars:
        yield show, partial(bars.console.out, highlight=False)


def _rows(stages: list["StageProgress"]) -> Iterator[tuple[str, int, int]]:
    """A crawl is told in pages and files, since the number of its rounds means nothing."""
    for stage in stages:
        if crawl := stage.crawl:
            if total := crawl.pages + crawl.pages_waiting:
                yield "crawler: pages", crawl.pages, total
            if total := crawl.files + crawl.files_waiting:
                yield "crawler: files", crawl.files, total
        elif stage.service != "crawler":
            yield label(stage), stage.done, stage.total
