"""How well the objects match the categories' names. No object is encoded again."""

import io
from collections.abc import Iterator, Sequence

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import pool_by_length
from mediakin.encoders import catalogue
from mediakin.encoders.base import Encoder
from mediakin.encoders.phrases import TextTower
from mediakin.methods.steering.priors import NameMatches
from mediakin.naming import subjects
from mediakin.numeric.blocks import Floats, exact_directions, in_blocks, normalise
from mediakin.numeric.components import Linear
from mediakin.numeric.sampling import medium_sample, presence
from mediakin.options import Category, Options
from mediakin.pipeline.steering import reads_names
from mediakin.result.model import Model
from mediakin.result.paths import SLOTS
from mediakin.result.space_inputs import space_inputs
from mediakin.storage.arrayfile import read_array

# A match is so many standard deviations above an object's cosines with everyday subjects. On the
# tuning corpora, the vaguest true names reach these, and most names of what is not there do not.
TEXT_DEVIATIONS, PICTURE_DEVIATIONS = 2.2, 1.9
TEXT_SUBJECTS = 96  # those for pictures are stored, but these are encoded each time
OBJECTS_MEASURED = 200
LEAST_DEVIATION = 0.005  # a vocabulary of terms may have none of the subjects
LEAST_WEIGHT = 1e-3  # a medium that was left out still counts where no other can


def name_matches(
    collection: Collection, options: Options, named: Sequence[Category], k: int
) -> Iterator[NameMatches]:
    """For each medium that can read names. The `named` are the first of `k` categories."""
    mapping, slots = Model(collection).mapping(), read_array(collection.store, SLOTS)
    channels = space_inputs(collection, mapping.media, slots, options, mapping).channels
    phrases: dict[TextTower, Floats] = {}
    for medium, channel, weight in zip(mapping.media, channels, mapping.space.weights, strict=True):
        encoder, features = collection.survey.encoders[medium], channel.features
        if not (reads_names(medium, encoder) and presence(features).any()):
            continue
        if medium != "text" and (tower := catalogue.text_tower(encoder)):
            features = features[:, : tower.width]
            if tower not in phrases:
                phrases[tower] = _phrase_vectors(tower, named)
            everyday = subjects.vectors(tower)
            vectors = _in_deviations(phrases[tower], everyday, features) / PICTURE_DEVIATIONS
        else:
            model, words = catalogue.load(encoder, collection), subjects.subjects().names
            everyday = _text_vectors(model, words[:: len(words) // TEXT_SUBJECTS])
            names = _text_vectors(model, [str(it).replace("_", " ") for it in named])
            vectors = _in_deviations(names, everyday, features) / TEXT_DEVIATIONS
        scores = np.pad(
            _scores(features, vectors), ((0, 0), (0, k - len(named))), constant_values=np.nan
        )
        yield NameMatches(scores, max(float(weight), LEAST_WEIGHT))


def _text_vectors(model: Encoder, texts: Sequence[str]) -> Floats:
    encoded = (model.encode(io.BytesIO(text.encode())) for text in texts)
    return normalise(np.array([pool_by_length(it.vectors, it.spans) for it in encoded]))


def _phrase_vectors(tower: TextTower, named: Sequence[Category]) -> Floats:
    """The tower reads few words, so a name and its description are read apart."""
    texts = ([it.name.replace("_", " "), *filter(None, [it.description])] for it in named)
    return normalise(np.array([tower.embed([*map(subjects.phrase, it)]).sum(0) for it in texts]))


def _in_deviations(names: Floats, everyday: Floats, features: Floats) -> Floats:
    """A cosine has no scale of its own: it depends on the model, and on how long texts are."""
    sample = medium_sample(features, OBJECTS_MEASURED, np.random.default_rng(0))
    deviation = (exact_directions(sample) @ exact_directions(everyday).T).std(axis=1).mean()
    return np.asarray((names - everyday.mean(axis=0)) / max(deviation, LEAST_DEVIATION))


def _scores(features: Floats, vectors: Floats) -> Floats:
    """NaN for an object that lacks the medium."""
    match = Linear.of(vectors)
    return in_blocks(lambda rows: match.of_directions(features[rows]), len(features))
