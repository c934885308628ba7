"""Whisper's greedy decoding of one utterance (Radford and others, 2022, section 4.5)."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mediakin.encoders.audio import HOP, log_mel, mel_power
from mediakin.encoders.declaration import fingerprint
from mediakin.encoders.onnx_model import TOKENIZER_FILE, OnnxModel, OnnxSession
from mediakin.encoders.tokens import Tokenizer
from mediakin.errors import MediakinError
from mediakin.media.sound import RATE
from mediakin_services.audio_clusterer.activity import Samples, levelled

CONFIG_FILE = "generation_config.json"
# The multilingual vocabulary: text below END, then instructions, then times from FIRST_TIME.
END, START, TRANSCRIBE, NO_SPEECH, FIRST_TIME = 50257, 50258, 50359, 50362, 50364
LANGUAGES = slice(START + 1, 50358)
STEP = 2 * HOP  # samples to one of the encoder's tokens, and to one step in time
POSITIONS = 1500
MOST_TOKENS = 445  # the decoder has 448 positions
# Whisper was trained on sound padded to 30 s, and repeats itself without the padding. A little real
# silence, and a few silent tokens whose positions spread over the rest, do as well as all of it.
SILENT_TOKENS, SPREAD_TOKENS = 25, 64
LATEST_START = 50  # steps; Whisper's own rule
# A phrase that fills this many tokens, and comes this many times in a row, is a loop.
LOOP_TOKENS, LOOP_REPEATS = 16, 3


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str

    @property
    def encoder(self) -> OnnxModel:
        return OnnxModel(self.repository, self.revision, "whisper:build_encoder")

    @property
    def decoder(self) -> OnnxModel:
        files = (TOKENIZER_FILE, CONFIG_FILE)
        return OnnxModel(self.repository, self.revision, "whisper:build_decoder", files)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.encoder.fingerprint, self.decoder.fingerprint)


BASE = Checkpoint("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb")
SMALL = Checkpoint("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d")


@dataclass(frozen=True)
class Segment:
    start: float  # seconds
    end: float
    text: str

    def later_by(self, seconds: float) -> "Segment":
        return Segment(round(self.start + seconds, 2), round(self.end + seconds, 2), self.text)


@dataclass(frozen=True)
class Heard:
    segments: list[Segment]
    language: int  # its token
    confidence: float  # the mean log probability of the tokens
    no_speech: float  # a probability


class Whisper:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._decoder = checkpoint.decoder.open()  # first, as it fetches every file
        self._encoder = checkpoint.encoder.open()
        folder = self._decoder.folder
        self._tokenizer = Tokenizer(folder / TOKENIZER_FILE)
        # Brackets, notes and the like, with which subtitles describe what is not speech.
        symbols = json.loads((folder / CONFIG_FILE).read_bytes())["suppress_tokens"]
        self._never = np.r_[symbols, START:FIRST_TIME]

    def hear(self, samples: Samples, expected: int | None = None) -> Heard:
        """Up to 30 s. The `expected` language is taken unless another is plain."""
        steps = _Steps(self._decoder, self._encode(samples))
        first = _log_softmax(steps.after(START))
        language = LANGUAGES.start + int(first[LANGUAGES].argmax())
        if expected and _log_softmax(first[LANGUAGES]).max() < np.log(0.8):
            language = expected
        steps.after(language)
        tokens: list[int] = []
        scores, loop = [], 0
        # Whatever it would say after the sound has ended is invented.
        too_late = FIRST_TIME + len(samples) // STEP
        while len(tokens) < MOST_TOKENS and not loop:
            logits = steps.after(tokens[-1] if tokens else TRANSCRIBE)
            logits[self._never] = -np.inf
            allowed = _log_softmax(_in_turn(logits, tokens))
            tokens.append(int(allowed.argmax()))
            scores.append(allowed[tokens[-1]])
            if tokens[-1] == END or tokens[-1] >= too_late:
                break
            loop = loop_length([token for token in tokens if token < END])
        for _ in range(loop):  # what was said once stays
            while tokens.pop() >= END:
                pass
        segments = self._segments(tokens, len(samples) / RATE)
        no_speech = float(np.exp(first[NO_SPEECH]))
        # Not the times', which are always spread thin and would swamp those of a few words.
        of_words = [score for token, score in zip(tokens, scores, strict=False) if token < END]
        return Heard(segments, language, float(np.mean(of_words or -np.inf)), no_speech)

    def _encode(self, samples: Samples) -> NDArray[np.float32]:
        own = min(POSITIONS, len(samples) // STEP + SILENT_TOKENS)
        spread = np.linspace(own, POSITIONS - 1, min(SPREAD_TOKENS, POSITIONS - own))
        positions = np.r_[:own, spread].astype(np.int64)
        padded = np.pad(levelled(samples), (0, len(positions) * STEP - len(samples)))
        return self._encoder(log_mel(mel_power(padded))[np.newaxis], positions=positions)

    def _segments(self, tokens: list[int], seconds: float) -> list[Segment]:
        segments, start = [], 0.0
        words: list[int] = []
        for token in [*tokens, END]:
            if token < END:
                words.append(token)
                continue
            time = seconds if token == END else min(seconds, (token - FIRST_TIME) * STEP / RATE)
            if text := " ".join(self._tokenizer.decode(words).replace("\ufffd", "").split()):
                segments.append(Segment(start, time, text))
            start, words = time, []
        return segments


class _Steps:
    """The decoder, with the keys and values of the tokens that it has been given."""

    def __init__(self, decoder: OnnxSession, heard: NDArray[np.float32]) -> None:
        rows, heads, _, head_width = heard.shape
        self._decoder = decoder
        self._heard = {f"heard{row}": heard[row : row + 1] for row in range(rows)}
        self._said = np.empty((rows, 1, MOST_TOKENS + 3, heads * head_width), np.float32)
        self._count = 0

    def after(self, token: int) -> NDArray[np.float32]:
        """The logits of the token that follows."""
        said = {f"said{row}": it[:, : self._count] for row, it in enumerate(self._said)}
        output = self._decoder(np.array([[token]], np.int64), **self._heard, **said)[0, 0]
        own = self._said[:, 0, self._count]
        own[:] = output[: own.size].reshape(own.shape)
        self._count += 1
        logits: NDArray[np.float32] = output[own.size :]
        return logits


@cache
def load(checkpoint: Checkpoint) -> Whisper:
    try:
        return Whisper(checkpoint)
    except MediakinError as error:
        raise MediakinError(f"{error}; or leave speech as it is with --no-transcribe") from error


def loop_length(words: Sequence[int]) -> int:
    """How many of the last tokens only repeat the phrase before them, if they make a loop."""
    for period in range(1, len(words) // LOOP_REPEATS + 1):
        length = period * max(LOOP_REPEATS, -(-LOOP_TOKENS // period))
        if length <= len(words) and words[-length:-period] == words[period - length :]:
            return length - period
    return 0


def _in_turn(logits: NDArray[np.float32], tokens: list[int]) -> NDArray[np.float32]:
    """Rule out all but what can come next: each segment is a time, words and a later time."""
    if not tokens:
        logits[:FIRST_TIME] = logits[FIRST_TIME + LATEST_START + 1 :] = -np.inf
    elif tokens[-1] < END:
        logits[FIRST_TIME : max(tokens) + 1] = -np.inf
    elif len(tokens) == 1 or tokens[-2] > END:  # a segment has just begun
        logits[FIRST_TIME:] = -np.inf
    else:
        logits[:END] = logits[FIRST_TIME : tokens[-1]] = -np.inf
    # The probability of a time is spread over many tokens, so they compete as one.
    words, times = logits[:FIRST_TIME], logits[FIRST_TIME:]
    if np.exp(times - logits.max()).sum() > np.exp(words.max() - logits.max()):
        words[:] = -np.inf
    return logits


def _log_softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    shifted = logits - logits.max()
    logs: NDArray[np.float32] = shifted - np.log(np.exp(shifted).sum())
    return logs
