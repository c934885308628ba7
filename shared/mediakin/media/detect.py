"""Which media a file holds, judged by its content and never by its name."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO

from mediakin.errors import BadItemError
from mediakin.media.facts import Facts, picture_facts, recording_facts
from mediakin.media.formats import IMAGE_SIGNATURES, identify
from mediakin.medium import Medium

if TYPE_CHECKING:
    from mediakin.media.subtitles import Cue


@dataclass(frozen=True)
class Contents:
    media: tuple[Medium, ...] = ()  # whose encoders should be given this very file
    subtitles: tuple["Cue", ...] = ()
    tags: tuple[tuple[str, str], ...] = ()
    facts: Facts = field(default_factory=dict)


def detect(file: BinaryIO) -> Contents:
    """No media means that the file is no picture, sound or video: text, a PDF, a zip."""
    file_format = identify(file)
    if file_format is None:
        return Contents()
    if file_format in IMAGE_SIGNATURES:
        return Contents(("image",), facts=picture_facts(file, file_format))
    return _detect_streams(file)


def _detect_streams(file: BinaryIO) -> Contents:
    # Imported here so that a collection of pictures never pays for loading FFmpeg.
    from mediakin.media.recording import open_recording
    from mediakin.media.subtitles import read_subtitles

    with open_recording(file) as recording:
        media: tuple[Medium, ...]
        if recording.video is not None:
            media = ("video",) if recording.sound is None else ("video", "audio")
        elif recording.sound is not None:
            media = ("audio",) if recording.cover is None else ("audio", "image")
        else:
            raise BadItemError("it holds no sound or video that can be played")
        cues = read_subtitles(recording)
        seconds = max(map(recording.seconds, filter(None, (recording.video, recording.sound))))
        facts = recording_facts(recording.all_tags(), seconds)
        return Contents(media, cues, recording.tags(), facts)
