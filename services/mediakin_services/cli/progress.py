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
        for stage in stages:
            tenths = 10 * stage.done // stage.total
            if stage.done and tenths != tenths_shown.get(_label(stage)):
                tenths_shown[_label(stage)] = tenths
                click.echo(f"{_label(stage)} {stage.done}/{stage.total}", err=True)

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
        for stage in stages:
            if _label(stage) not in rows:
                rows[_label(stage)] = bars.add_task(_label(stage))
            bars.update(rows[_label(stage)], completed=stage.done, total=stage.total)

    with bars, _notices(lambda record: bars.console.out(record.getMessage(), highlight=False)):
        yield show


def _label(stage: "StageProgress") -> str:
    return f"{stage.service}: {stage.stage.replace('_', ' ')}"
