"""The text of a recording's own subtitles."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import Any

import av
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from mediakin.media.recording import Recording, spread

MAX_CUES = 20_000
# Cues are strewn among the frames, so those of a larger file are only sampled.
WHOLE_BYTES = 256 * 2**20
EXCERPTS = 12
EXCERPT_SECONDS = 20.0


def read_subtitles(recording: Recording) -> str:
    """A line per cue of the default subtitles. Those stored as pictures give nothing."""
    stream = recording.subtitles
    if stream is None or not stream.codec_context.codec.text_sub:
        return ""
    # Rolling captions repeat a line in cue after cue.
    return "\n".join(cue for cue, _ in groupby(_cues(recording, stream)) if cue)


def _cues(recording: Recording, stream: SubtitleStream) -> Iterator[str]:
    for packet in islice(_packets(recording, stream), MAX_CUES):
        with suppress(av.FFmpegError):
            for cue in packet.decode():
                if isinstance(cue, AssSubtitle):
                    yield " ".join(cue.dialogue.decode("utf-8", "replace").split())


def _packets(recording: Recording, stream: SubtitleStream) -> "Iterator[av.Packet[Any]]":
    seconds = recording.seconds(stream) if recording.size > WHOLE_BYTES else 0
    if seconds <= 2 * EXCERPTS * EXCERPT_SECONDS:
        yield from recording.packets(stream)
    else:
        for start in spread(seconds, EXCERPT_SECONDS, EXCERPTS):
            yield from recording.sparse_packets(stream, start, start + EXCERPT_SECONDS)
