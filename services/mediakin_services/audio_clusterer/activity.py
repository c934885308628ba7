"""Where somebody speaks, by Silero's voice activity detector."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mediakin.encoders.onnx_model import open_graph
from mediakin.media.sound import RATE, SILENT_PEAK

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Samples = NDArray[np.float32]

FRAME = 512  # samples, which the model takes behind _CONTEXT earlier ones
_CONTEXT = 64
_PER_SECOND = RATE / FRAME
_BLOCK = 1024  # frames in a call, which bounds its memory
# Silero's own settings: speech starts above one probability and goes on above the other.
STARTS, GOES_ON = 0.5, 0.35
# In frames. Speech with longer pauses between is transcribed apart, and the pause not at all.
LONGEST_PAUSE = round(2 * _PER_SECOND)
SHORTEST = round(0.2 * _PER_SECOND)  # a syllable
LONGEST = round(28 * _PER_SECOND)  # with its margins, within Whisper's 30 s
MARGIN = round(0.4 * _PER_SECOND)  # the detector is late for soft first sounds
_BREATH = round(0.2 * _PER_SECOND)


def probabilities(samples: Samples) -> NDArray[np.float32]:
    """Of speech in each frame, whatever the recording's level."""
    padded = np.pad(levelled(samples), (_CONTEXT, FRAME - len(samples) % FRAME))
    frames = sliding_window_view(padded, _CONTEXT + FRAME)[::FRAME]
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    blocks = []
    for start in range(0, len(frames), _BLOCK):
        given = {"input": frames[start : start + _BLOCK].copy(), "h": hidden, "c": cell}
        block, hidden, cell = _detector().run(None, given)
        blocks.append(block)
    return np.concatenate(blocks)


def levelled(samples: Samples) -> Samples:
    return samples * np.float32(0.5 / np.abs(samples).max(initial=SILENT_PEAK))


def utterances(probability: NDArray[np.float32]) -> Iterator[slice]:
    """The samples of each stretch of speech, in order, none longer than Whisper can hear."""
    frames = np.flatnonzero(probability > GOES_ON)
    for run in np.split(frames, np.flatnonzero(np.diff(frames) > LONGEST_PAUSE) + 1):
        if np.sum(probability[run] > STARTS) < SHORTEST:
            continue
        start, end = max(0, int(run[0]) - MARGIN), int(run[-1]) + 1
        while end - start > LONGEST:
            # Neither side is left so short that its words lack context.
            first, last = start + LONGEST // 3, min(start + LONGEST, end - LONGEST // 3)
            cut = first + pause(probability[first:last])
            yield slice(start * FRAME, cut * FRAME)
            start = cut
        yield slice(start * FRAME, (end + MARGIN) * FRAME)


def pause(probability: NDArray[np.float32]) -> int:
    """The frame in the middle of the likeliest pause."""
    return int(np.convolve(probability, np.ones(_BREATH), "valid").argmin()) + _BREATH // 2


@cache
def _detector() -> "InferenceSession":
    return open_graph(Path(__file__).parent / "silero/silero_vad_16k_sequence.onnx", optimise=True)
