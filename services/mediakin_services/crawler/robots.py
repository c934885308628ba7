"""robots.txt, as RFC 9309 reads it."""

import io
import re
from typing import BinaryIO

from protego import Protego

from mediakin.errors import BadItemError
from mediakin.storage.store import Store
from mediakin.web.markup import ROBOT_NAME
from mediakin.web.packs import Pack
from mediakin_services.crawler.download import RefusedError, ServerError, UnreachableError
from mediakin_services.crawler.politeness import MAX_WAIT_SECONDS
from mediakin_services.crawler.records import Rules, TransientError

READ_BYTES = 512 << 10
# With the spellings that Protego takes. A product token ends at a slash or a space.
_AGENT_LINE = re.compile(r"\s*user[- ]?agent\s*[:\s]\s*(\**)([\w-]*)", re.IGNORECASE)


def rules_in(content: BinaryIO, pack: Pack) -> Rules:
    head = content.read(READ_BYTES)
    delay = _parse(head).crawl_delay(ROBOT_NAME) or 0.0
    if delay > MAX_WAIT_SECONDS:
        return Rules(
            refusal=f"robots.txt asks for {delay:g} s between requests, "
            f"more than the limit of {MAX_WAIT_SECONDS:g}"
        )
    return Rules(pack.add(io.BytesIO(head)), delay if delay > 0 else 0.0)


def rules_after(error: BadItemError) -> Rules:
    """A missing file allows everything, and one that cannot be had allows nothing."""
    if isinstance(error, RefusedError):
        return Rules()
    refusal = str(error)
    if isinstance(error, ServerError) and not isinstance(error, UnreachableError):
        refusal = f"robots.txt could not be read, which forbids crawling: {error}"
    return Rules(refusal=refusal, transient=isinstance(error, TransientError))


class Robots:
    def __init__(self, rules: Rules, work: Store) -> None:
        self._rules = rules
        self._parsed = None
        if rules.body:
            with rules.body.as_file("robots.txt").open(work) as file:
                self._parsed = _parse(file.read())

    def check(self, url: str) -> None:
        if refusal := self._rules.refusal:
            raise TransientError(refusal) if self._rules.transient else BadItemError(refusal)
        if self._parsed and not self._parsed.can_fetch(url, ROBOT_NAME):
            raise BadItemError("robots.txt forbids it")


def _parse(content: bytes) -> Protego:
    lines = content.decode("utf-8-sig", "replace").splitlines()
    return Protego.parse("\n".join(map(_with_exact_agent, lines)))


def _with_exact_agent(line: str) -> str:
    """Protego takes `media` for our name and not `mediakin/1.0`. RFC 9309 compares whole tokens."""
    if not (match := _AGENT_LINE.match(line)):
        return line
    stars, token = match[1], match[2].lower()
    agent = token if token == ROBOT_NAME else "*" if stars and not token else "other"
    return f"User-agent: {agent}"
