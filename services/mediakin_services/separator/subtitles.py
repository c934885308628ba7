"""Subtitle files as the words that they show and their times, with no numbers or styling."""

import io
import re
import unicodedata
from typing import TYPE_CHECKING, TextIO

from mediakin.errors import BadItemError

if TYPE_CHECKING:
    from mediakin.media.subtitles import Cue

MAX_CHARACTERS = 8_000_000

# By FFmpeg's names for its demuxers.
_STARTS = {
    "webvtt": re.compile(r"WEBVTT\b"),
    "ass": re.compile(r"\s*\[Script Info\]", re.IGNORECASE),
    "srt": re.compile(r"\s*(\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *--> *\d"),
}


def subtitle_format(head: str) -> str | None:
    return next((name for name, start in _STARTS.items() if start.match(head)), None)


def spoken_cues(text: TextIO, demuxer: str) -> tuple["Cue", ...]:
    # Imported here so that a folder of plain texts never pays for loading FFmpeg.
    import av

    from mediakin.media.recording import Recording
    from mediakin.media.subtitles import read_subtitles

    # FFmpeg takes a NUL for the end of the file, and repeated lines are found by their spelling.
    content = unicodedata.normalize("NFC", text.read(MAX_CHARACTERS).replace("\0", ""))
    try:
        with av.open(io.BytesIO(content.encode()), "r", demuxer) as container:
            return read_subtitles(Recording(container))
    except av.FFmpegError as error:
        raise BadItemError(f"holds damaged subtitles: {error.strerror}") from error
