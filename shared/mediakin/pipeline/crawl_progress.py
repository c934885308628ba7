"""Where a crawl keeps its rounds, and what has failed in those that are over."""

from contextlib import suppress

import msgspec

from mediakin.objects import Skipped
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import GATHER, SURVEY
from mediakin.storage.store import Store
from mediakin.web.fetched import Answers, Failure, trap_reason

ROUNDS = "web/rounds"
FRONTIER = "frontier.json"


class _Answered(msgspec.Struct):
    """Of a frontier, all that is needed here."""

    answers: Answers
    trapped: dict[str, str] = {}

    def with_traps(self) -> Answers:
        held = {url: Failure(trap_reason(pattern)) for url, pattern in self.trapped.items()}
        return Answers(self.answers.pages | held, self.answers.media)


def skipped_so_far(job: Job) -> list[Skipped]:
    """Also the URLs that have failed, which the separator reports only after the crawl."""
    skipped = job.skipped()
    if job.receipt(SURVEY):
        return skipped
    answers = _answers(job.work)
    unreported = answers.media | ({} if job.receipt(GATHER) else answers.pages)
    reported = {row.source for row in skipped}
    return skipped + [
        Skipped(url, url, answer.reason)
        for url, answer in unreported.items()
        if isinstance(answer, Failure) and not answer.expected and url not in reported
    ]


def _answers(work: Store) -> Answers:
    with suppress(FileNotFoundError):
        return Answers.read(work)
    for key in reversed((work / ROUNDS).keys()):
        with suppress(FileNotFoundError):  # the crawl removes its earlier rounds
            if key.endswith(FRONTIER):
                return (work / ROUNDS).read_json(key, tuple[_Answered, int])[0].with_traps()
    return Answers()
