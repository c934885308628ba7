"""Real speech: the demo's sentences."""

from importlib.resources import files

import numpy as np

from mediakin.media.recording import open_recording
from mediakin.media.sound import RATE, read_samples

KEYWORDS = {
    "sailing": "dolphins",
    "space": "meteor",
    "birds": "woodpecker",
    "trains": "avalanche",
    "baking": "ginger",
}


def samples_of(path):
    with path.open("rb") as file, open_recording(file) as recording:
        return read_samples(recording, 0, 30)


def spoken(topic):
    return samples_of(files("mediakin_services.demo") / "speech" / f"{topic}.opus")


def timeline(seconds, sounds):
    """Silence with each of the `sounds` from its second on."""
    samples = np.zeros(round(seconds * RATE), np.float32)
    for second, sound in sounds.items():
        samples[round(second * RATE) :][: len(sound)] = sound
    return samples
