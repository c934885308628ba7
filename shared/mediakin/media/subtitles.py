"""The text of a recording's own subtitles."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

import av
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from mediakin.media.recording import Recording

MAX_CUES = 20_000


def read_subtitles(recording: Recording) -> str:
    """A line per cue of the default subtitles. Those stored as pictures give nothing."""
    stream = recording.subtitles
    if stream is None or not stream.codec_context.codec.text_sub:
        return ""
    # Rolling captions repeat a line in cue after cue.
    return "\n".join(cue for cue, _ in groupby(_cues(recording, stream)) if cue)


def _cues(recording: Recording, stream: SubtitleStream) -> Iterator[str]:
    for packet in islice(recording.packets(stream), MAX_CUES):
        with suppress(av.FFmpegError):
            for cue in packet.decode():
                if isinstance(cue, AssSubtitle):
                    yield " ".join(cue.dialogue.decode("utf-8", "replace").split())
