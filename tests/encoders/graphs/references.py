"""Store what the published models give in float32, so that the tests need no PyTorch.

Run `python -m tests.encoders.graphs.references PYTHON` after changing an input below or a model's
revision. PYTHON has torch and transformers.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from mediakin.encoders import audio, catalogue, phrases
from mediakin.encoders.tokens import Tokenizer
from tests import support
from tests.support.drawings import SUBJECTS, drawing
from tests.support.media import knocks, noise, tone

FILE = Path(__file__).with_name("references.npz")
TEXT_MODELS = ["minilm", "minilm-multilingual", "mpnet"]
IMAGE_MODELS = ["dinov2", "siglip-160", "siglip"]
TEXTS = [
    "Watches",
    "Café owners in Zürich, 北京 and Αθήνα raised prices by 4.5%.",
    "The harbour froze early that year, and the boats lay still until spring. Nobody minded much: "
    "the cellars were full, the school stayed open, and on clear nights the whole town went out "
    "on the ice with lanterns to watch the green lights move over the northern hills.",
]
SKETCH_WIDTH = 4096


def architecture(name):
    return name.partition("-")[0]


def pictures(side):
    return [drawing(subject).resize((side, side)) for subject in SUBJECTS]


def short_sound():
    return knocks(0).astype(np.float32) + tone()


def long_spectrogram():
    sound = np.concatenate([tone(440, seconds=15), noise(seconds=15)]).astype(np.float32)
    return audio.log_mel(audio.mel_power(sound))[np.newaxis]


def sketch(layers):
    """A count sketch of each layer's 576,000 values. All of them count, and cosines are kept."""
    random, size = np.random.default_rng(0), layers[0].size
    bins, signs = random.integers(SKETCH_WIDTH, size=size), random.choice([-1, 1], size)
    return np.array([np.bincount(bins, signs * layer.ravel()) for layer in layers])


def reference(kind, name):
    with np.load(FILE) as stored:
        assert _key(kind, name) in stored, __doc__
        return stored[_key(kind, name)].astype(np.float32)


def _key(kind, name):
    return f"{kind}-{name}-{catalogue.describe(name).revision}"


def _published(python, kind, name, given):
    info, script = catalogue.describe(name), Path(support.__path__[0], "reference_models.py")
    with tempfile.TemporaryDirectory() as scratch:
        np.save(path := Path(scratch, "arrays.npy"), given)
        subprocess.run([python, "-P", script, kind, info.model, info.revision, path], check=True)
        return np.load(path)


def main(python):
    file = phrases.SIGLIP_MODEL.folder() / "tokenizer.json"
    tokenizer = Tokenizer(file)
    ids = [tokenizer.encode(text, phrases.TOKENS, phrases.END_MARK)[0] for text in SUBJECTS]
    inputs = {
        **{("sentences", name): TEXTS for name in TEXT_MODELS},
        **{
            (architecture(name), name): np.array(pictures(catalogue.load(name).side))
            for name in IMAGE_MODELS
        },
        ("phrases", "siglip"): ids,
        ("whisper", "whisper"): long_spectrogram(),
        ("spectrogram", "whisper"): short_sound(),
    }
    arrays = {}
    for (kind, name), given in inputs.items():
        output = _published(python, kind, name, given)
        # The spectrogram is compared value by value, to about the precision of float16.
        precision = np.float32 if kind == "spectrogram" else np.float16
        arrays[_key(kind, name)] = precision(sketch(output) if kind == "whisper" else output)
    np.savez_compressed(FILE, **arrays)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
