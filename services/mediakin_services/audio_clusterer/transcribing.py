"""From sound to timed words, with none for music, noise or silence."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mediakin.media.sound import RATE
from mediakin_services.audio_clusterer import whisper
from mediakin_services.audio_clusterer.activity import (
    FRAME,
    STARTS,
    Samples,
    probabilities,
    utterances,
)
from mediakin_services.audio_clusterer.whisper import Checkpoint, Heard, Segment

# The first is Whisper's own threshold. Sneezes and cries pass the detector too, but not for long,
# so an utterance with under two seconds of clear speech must meet the second.
LEAST_CONFIDENCE, LEAST_IF_BRIEF = -1.0, -0.7
_CLEAR, _BRIEF_FRAMES = 0.9, 2 * RATE // FRAME
# Whisper may stop early. With this many frames of speech left, a second, it hears the rest anew.
_MISSED_FRAMES = RATE // FRAME
# What the subtitles that Whisper learnt from say over music and silence.
_STOCK = re.compile(
    r"\W*(you|(thanks|thank you)( \w+ much)? for watching|please subscribe|.*amara\.org.*"
    r"|(subtitles by|untertitel (im auftrag|der|von)|sous-titrage|субтитры) .*"
    r"|продолжение следует|ご視聴ありがとうございました|시청해 ?주셔서 감사합니다)?\W*",
    re.IGNORECASE,
)


def transcribe(samples: Samples, checkpoint: Checkpoint) -> Iterator[Segment]:
    """Whisper is loaded only once there is speech."""
    probability = probabilities(samples)
    language = None
    for utterance in utterances(probability):
        start, stop = utterance.start, utterance.stop
        while True:
            heard = whisper.load(checkpoint).hear(samples[start:stop], language)
            if not _is_credible(heard, probability[start // FRAME : stop // FRAME]):
                break
            language = heard.language
            for segment in heard.segments:
                yield segment.later_by(start / RATE)
            start += max(RATE, round(heard.segments[-1].end * RATE))
            if np.sum(probability[start // FRAME : stop // FRAME] > STARTS) < _MISSED_FRAMES:
                break


def _is_credible(heard: Heard, probability: NDArray[np.float32]) -> bool:
    is_brief = np.sum(probability > _CLEAR) < _BRIEF_FRAMES
    # Music under clear words raises `no_speech` too, so it is no veto.
    confidence = heard.confidence - heard.no_speech / 2
    if confidence < (LEAST_IF_BRIEF if is_brief else LEAST_CONFIDENCE):
        return False
    return not _STOCK.fullmatch(" ".join(segment.text for segment in heard.segments))
