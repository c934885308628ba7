"""Transcription in pieces of about equal work: several short recordings, or part of a long one."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

import msgspec

from mediakin.errors import BadItemError
from mediakin.media.recording import Recording, open_recording
from mediakin.media.sound import RATE, read_samples
from mediakin.objects import Item, MediaObject
from mediakin.pipeline.task import Task
from mediakin.sources.files import SUBTITLES, extension, stem
from mediakin.storage.digests import open_as_listed
from mediakin.storage.store import Store
from mediakin_services.audio_clusterer.activity import FRAME, Samples, pause, probabilities

PIECE_SECONDS = 180  # of sound, which is a few seconds of work
MOST_HOURS = 6  # of one recording
_REACH = 5  # seconds that a cut may move to find a pause
_SETTLING = 1  # seconds before the detector can be trusted


class Excerpt(msgspec.Struct, frozen=True):
    """Of a recording. Each cut moves to a pause when the excerpt is read."""

    slot: int
    position: int
    object_id: str
    item: Item
    start: float
    end: float
    is_last: bool


def lay_out(task: Task, usable: Iterable[Item]) -> list[list[Excerpt]]:
    """For those of the batch's items. It decodes nothing, so that the pieces share all the work."""
    audible = set(usable)
    batch = [
        (slot, position, member, item)
        for slot, position, member, item in task.job.collection.batch("audio", task.unit.key)
        if item in audible and not has_subtitles(member, item)
    ]
    lengths = task.each(partial(_seconds, task.job.work), [item for *_, item in batch])
    pieces: list[list[Excerpt]] = []
    room = 0.0
    for (slot, position, member, item), seconds in zip(batch, lengths, strict=True):
        if isinstance(seconds, BadItemError):
            task.skip(member.id, item.source, not_transcribed(seconds))
            continue
        if seconds > MOST_HOURS * 3600:
            task.skip(member.id, item.source, f"was transcribed only up to {MOST_HOURS} hours")
        for start, end in _cuts(min(seconds, MOST_HOURS * 3600)):
            if not pieces or end - start > room:
                pieces.append([])
                room = PIECE_SECONDS
            room -= end - start
            pieces[-1].append(Excerpt(slot, position, member.id, item, start, end, end == seconds))
    return pieces


def not_transcribed(error: BadItemError) -> str:
    return f"was not transcribed: {error}"


def has_subtitles(member: MediaObject, recording: Item) -> bool:
    """In the file, under its name, or beside it as the object's only recording."""
    is_alone = sum(item.medium == "audio" for item in member.items) == 1
    return any(
        item.source == recording.source
        or (
            extension(item.source) in SUBTITLES
            and (is_alone or item.source.startswith(f"{stem(recording.source)}."))
        )
        for item in member.items
        if item.medium == "text" and item.origin is None
    )


def read_excerpt(work: Store, excerpt: Excerpt) -> tuple[float, Samples]:
    """Its first second and its sound. Neighbours find the same pause, so no word is cut or lost."""
    with open_as_listed(excerpt.item, work) as content, open_recording(content) as recording:
        start = _pause_near(recording, excerpt.start) if excerpt.start else 0
        # A file's stated length can be too short.
        beyond = excerpt.end + PIECE_SECONDS
        end = beyond if excerpt.is_last else _pause_near(recording, excerpt.end)
        return start, read_samples(recording, start, end - start)


def _cuts(seconds: float) -> Iterator[tuple[float, float]]:
    count = max(1, math.ceil(seconds / PIECE_SECONDS))
    starts = [seconds * number / count for number in range(count)]
    return zip(starts, [*starts[1:], seconds], strict=True)


def _pause_near(recording: Recording, second: float) -> float:
    samples = read_samples(recording, second - _REACH - _SETTLING, 2 * _REACH + _SETTLING)
    if len(samples) < 2 * _SETTLING * RATE:
        return second
    settled = probabilities(samples)[_SETTLING * RATE // FRAME :]
    return second - _REACH + pause(settled) * FRAME / RATE


def _seconds(work: Store, item: Item) -> float:
    with open_as_listed(item, work) as content, open_recording(content) as recording:
        return recording.seconds(recording.sound) if recording.sound else 0
