"""The text of a recording's own subtitles."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import av
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from mediakin.media.recording import Recording, spread

MAX_CUES = 20_000
# Cues are strewn among the frames, so those of a larger file are only sampled.
WHOLE_BYTES = 256 * 2**20
EXCERPTS = 12
EXCERPT_SECONDS = 20.0
# Rolling cues follow on each other at once. Spoken lines are set two frames or more apart.
ROLLING_GAP_SECONDS = 0.05
MAX_ROLLING_LINES = 8  # television rolls four at most


class Cue(NamedTuple):
    """One subtitle."""

    text: str
    seconds: tuple[float, float]  # its first and last


def read_subtitles(recording: Recording) -> tuple[Cue, ...]:
    """The cues of the default subtitles. Those stored as pictures give nothing."""
    stream = recording.subtitles
    if stream is None or not stream.codec_context.codec.text_sub:
        return ()
    return tuple(said_once(_cues(recording, stream)))


def said_once(cues: Iterable[Cue]) -> list[Cue]:
    """Rolling captions keep a line on the screen through several cues. Each cue becomes a line."""
    said: list[Cue] = []
    shown: list[str] = []
    until = 0.0
    for text, (start, end) in cues:
        lines = [" ".join(words) for line in text.split("\n") if (words := line.split())]
        if not lines:
            continue
        rolls = lines == shown or start - until <= ROLLING_GAP_SECONDS
        kept, added = _carried_over(shown, lines) if rolls else (0, "")
        if added or kept == len(lines):
            said[-1] = Cue(said[-1].text + added, (said[-1].seconds[0], end))
        if kept < len(lines):
            said.append(Cue(" ".join(lines[kept:]), (start, end)))
        shown, until = lines, end
    return said


def _carried_over(shown: list[str], lines: list[str]) -> tuple[int, str]:
    """How many of the first lines were the last ones shown, and the words that those gained."""
    for count in range(min(len(shown), len(lines), MAX_ROLLING_LINES), 0, -1):
        *above, last = lines[:count]
        if above == shown[-count:-1] and f"{last} ".startswith(f"{shown[-1]} "):
            return count, last.removeprefix(shown[-1])
    return (len(lines) if lines == shown else 0), ""


def _cues(recording: Recording, stream: SubtitleStream) -> Iterator[Cue]:
    for packet in islice(_packets(recording, stream), MAX_CUES):
        start, tick = packet.pts or 0, float(stream.time_base or 0)
        seconds = round(start * tick, 3), round((start + (packet.duration or 0)) * tick, 3)
        with suppress(av.FFmpegError):
            for cue in packet.decode():
                if isinstance(cue, AssSubtitle):
                    yield Cue(cue.dialogue.decode("utf-8", "replace"), seconds)


def _packets(recording: Recording, stream: SubtitleStream) -> "Iterator[av.Packet[Any]]":
    seconds = recording.seconds(stream) if recording.size > WHOLE_BYTES else 0
    if seconds <= 2 * EXCERPTS * EXCERPT_SECONDS:
        yield from recording.packets(stream)
    else:
        for start in spread(seconds, EXCERPT_SECONDS, EXCERPTS):
            yield from recording.sparse_packets(stream, start, start + EXCERPT_SECONDS)
