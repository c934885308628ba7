"""The audio clusterer's stages."""

from functools import partial

import msgspec

from mediakin.encoders.base import Encoded
from mediakin.encoders.declaration import fingerprint
from mediakin.errors import BadItemError, SilenceError
from mediakin.objects import Item
from mediakin.pipeline.deriving import Derived, cached, read_piece, write_derived, write_pieces
from mediakin.pipeline.encoding import Encoding, encode_batch
from mediakin.pipeline.job import Job
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import BatchEncoded
from mediakin.pipeline.voting import cluster
from mediakin.storage.store import Store
from mediakin_services.audio_clusterer.pieces import Excerpt, lay_out, not_transcribed, read_excerpt
from mediakin_services.audio_clusterer.transcribing import transcribe
from mediakin_services.audio_clusterer.whisper import BASE, SMALL, Checkpoint, Segment

__all__ = ["cluster", "derive_text", "encode"]

# Raise this with any change in this service that changes a transcript.
TRANSCRIPTS_VERSION = 3


def encode(task: Task) -> BatchEncoded:
    usable = []

    def note(item: Item, found: Encoding) -> Encoding | None:
        if isinstance(found, Encoded):
            usable.append(item)
        # Silence is ordinary in a video, and no loss to report.
        return None if item.incidental and isinstance(found, SilenceError) else found

    encoded = encode_batch(task, note)
    if not task.job.spec.options.derives_text_from("audio"):
        return encoded
    return msgspec.structs.replace(encoded, derivations=write_pieces(task, lay_out(task, usable)))


def derive_text(task: Task) -> None:
    options = task.job.spec.options
    checkpoint = SMALL if options.preset == "best" else BASE
    excerpts = read_piece(task, list[Excerpt])
    work = partial(_cached_transcript, task.job, checkpoint)
    derived = []
    for excerpt, found in zip(excerpts, task.each(work, excerpts), strict=True):
        if isinstance(found, BadItemError):
            task.skip(excerpt.object_id, excerpt.item.source, not_transcribed(found))
        else:
            derived.append(_derived(excerpt, found))
    write_derived(task, derived)


def _transcript(work: Store, checkpoint: Checkpoint, excerpt: Excerpt) -> list[Segment]:
    start, samples = read_excerpt(work, excerpt)
    return [segment.later_by(start) for segment in transcribe(samples, checkpoint)]


def _cached_transcript(job: Job, checkpoint: Checkpoint, excerpt: Excerpt) -> list[Segment]:
    how = fingerprint(checkpoint.fingerprint, TRANSCRIPTS_VERSION, excerpt.start, excerpt.end)
    derive = partial(_transcript, job.work, checkpoint, excerpt)
    return cached(job, f"{how}:{excerpt.item.digest}", list[Segment], derive)


def _derived(excerpt: Excerpt, segments: list[Segment]) -> Derived:
    times, offset = [], 0
    for segment in segments:
        times.append((offset, segment.start, segment.end))
        offset += len(segment.text) + 1
    text = " ".join(segment.text for segment in segments)
    return Derived(excerpt.slot, excerpt.position, text, tuple(times))
