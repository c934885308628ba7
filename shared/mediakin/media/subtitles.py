"""The text of a recording's own subtitles."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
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


class Cue(NamedTuple):
    """One subtitle."""

    text: str
    seconds: tuple[float, float]  # its first and last


def read_subtitles(recording: Recording) -> tuple[Cue, ...]:
    """The cues of the default subtitles. Those stored as pictures give nothing."""
    stream = recording.subtitles
    if stream is None or not stream.codec_context.codec.text_sub:
        return ()
    # Rolling captions repeat a line in cue after cue.
    runs = (list(run) for _, run in groupby(_cues(recording, stream), lambda cue: cue.text))
    cues = (Cue(run[0].text, (run[0].seconds[0], run[-1].seconds[1])) for run in runs)
    return tuple(cue for cue in cues if cue.text)


def _cues(recording: Recording, stream: SubtitleStream) -> Iterator[Cue]:
    for packet in islice(_packets(recording, stream), MAX_CUES):
        start, tick = packet.pts or 0, float(stream.time_base or 0)
        seconds = round(start * tick, 3), round((start + (packet.duration or 0)) * tick, 3)
        with suppress(av.FFmpegError):
            for cue in packet.decode():
                if isinstance(cue, AssSubtitle):
                    yield Cue(" ".join(cue.dialogue.decode("utf-8", "replace").split()), seconds)


def _packets(recording: Recording, stream: SubtitleStream) -> "Iterator[av.Packet[Any]]":
    seconds = recording.seconds(stream) if recording.size > WHOLE_BYTES else 0
    if seconds <= 2 * EXCERPTS * EXCERPT_SECONDS:
        yield from recording.packets(stream)
    else:
        for start in spread(seconds, EXCERPT_SECONDS, EXCERPTS):
            yield from recording.sparse_packets(stream, start, start + EXCERPT_SECONDS)
