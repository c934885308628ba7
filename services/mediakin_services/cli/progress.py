"""Progress by stage, on standard error: bars in a terminal, plain lines elsewhere."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.progress import TaskID

    from mediakin.pipeline.plan import StageProgress

Show = Callable[[list["StageProgress"]], None]


@contextmanager
def show_progress() -> Iterator[Show]:
    with _bars() if sys.stderr.isatty() else _lines() as show:
        yield show


class _Forward(logging.Handler):
    def __init__(self, show: Callable[[logging.LogRecord], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record)


@contextmanager
def _notices(show: Callable[[logging.LogRecord], None]) -> Iterator[None]:
    """What the workers log, such as how far a model's download has come."""
    handler = _Forward(show)
    logging.getLogger("mediakin").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("mediakin").removeHandler(handler)


@contextmanager
def _lines() -> Iterator[Show]:
    tenths_shown: dict[str, int] = {}

    def show(stages: list["StageProgress"]) -> None:
        for label, done, total in _rows(stages):
            if done and (tenths := 10 * done // total) != tenths_shown.get(label):
                tenths_shown[label] = tenths
                click.echo(f"{label} {done}/{total}", err=True)

    with _notices(lambda record: click.echo(record.getMessage(), err=True)):
        yield show


@contextmanager
def _bars() -> Iterator[Show]:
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
        for label, done, total in _rows(stages):
            if label not in rows:
                rows[label] = bars.add_task(label)
            bars.update(rows[label], completed=done, total=total)

    with bars, _notices(lambda record: bars.console.out(record.getMessage(), highlight=False)):
        yield show


def _rows(stages: list["StageProgress"]) -> Iterator[tuple[str, int, int]]:
    """A crawl is told in pages and files, since the number of its rounds means nothing."""
    for stage in stages:
        if crawl := stage.crawl:
            if total := crawl.pages + crawl.pages_waiting:
                yield "crawler: pages", crawl.pages, total
            if total := crawl.files + crawl.files_waiting:
                yield "crawler: files", crawl.files, total
        elif stage.service != "crawler":
            yield f"{stage.service}: {stage.stage.replace('_', ' ')}", stage.done, stage.total
