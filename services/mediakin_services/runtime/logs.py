"""One log format for every service. A line written while a unit runs names its job and unit."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_subject: ContextVar[str] = ContextVar("subject", default="")


def configure() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_add_subject)
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(subject)s%(message)s",
        datefmt="%Y-%m-%dT%H:%M:%S%z",
        handlers=[handler],
        force=True,
    )
    for package in ("mediakin", "mediakin_services"):
        logging.getLogger(package).setLevel(logging.INFO)


@contextmanager
def about(job_id: str, unit: object) -> Iterator[None]:
    token = _subject.set(f"job={job_id} unit={unit} ")
    try:
        yield
    finally:
        _subject.reset(token)


def _add_subject(record: logging.LogRecord) -> bool:
    record.subject = _subject.get()
    return True
