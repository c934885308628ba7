"""The mapper's stage."""

import numpy as np

from mediakin.arrayfile import write_array
from mediakin.clustering.space import fit_shared_space
from mediakin.encoders.catalogue import describe
from mediakin.errors import MediakinError
from mediakin.model import Mapping, Model, space_features
from mediakin.pipeline.task import Task
from mediakin.pipeline.voting import read_ballots


def map_media(task: Task) -> None:
    """Fit the space that the media share, and place in it every object that has any features."""
    collection, options = task.job.collection, task.job.spec.options
    ballots = read_ballots(task.job)
    if not ballots:
        first = task.job.skipped()[-1]
        raise MediakinError(f"Nothing usable is left. For example, {first.source}: {first.reason}.")
    media = tuple(ballots)
    if all(options.weights.get(medium) == 0 for medium in media):
        raise MediakinError(f"Every medium here ({', '.join(media)}) has weight 0. Let one count.")

    slots = np.unique(np.concatenate([ballot.slots for ballot in ballots.values()]))
    features = space_features(collection, media, slots)
    space = fit_shared_space(
        features,
        options.k,
        options.seed,
        weights=[options.weights.get(medium) for medium in media],
        standardise=[describe(collection.survey.encoders[medium]).standardise for medium in media],
    )
    Model(collection).write("mapping", Mapping(media, space))
    write_array(collection.store, "slots.npy", slots)
    write_array(collection.store, "points.npy", space.transform(features))
