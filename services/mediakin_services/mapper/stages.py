"""The mapper's stage."""

from mediakin.arrayfile import write_array
from mediakin.clustering.duplicates import near_duplicates
from mediakin.clustering.space import fit_shared_space
from mediakin.encoders.catalogue import describe
from mediakin.errors import MediakinError
from mediakin.features import Features
from mediakin.medium import Medium
from mediakin.model import Findings, Mapping, Model, space_features
from mediakin.pipeline.job import Job
from mediakin.pipeline.task import Task
from mediakin.pipeline.voting import read_ballots
from mediakin_services.mapper.roster import placeable_slots

# Of two media that have nothing to do with each other, the earlier one is followed.
PRECEDENCE = ("text", "image", "video", "audio")


def map_media(task: Task) -> None:
    """Fit the space that the media share, and place in it every object that has any features."""
    job, model = task.job, Model(task.job.collection)
    ballots = read_ballots(job)
    media = tuple(sorted(ballots, key=PRECEDENCE.index)) if job.spec.fits else model.mapping().media
    slots = placeable_slots(task, ballots, media)
    features = space_features(job.collection, media, slots)
    if job.spec.fits:
        model.write("mapping", _fit_mapping(job, media, features))
    space = model.mapping().space

    own_clusters = {
        medium: ballots[medium].labels_of(slots) for medium in ballots if medium in media
    }
    originals = near_duplicates(features, _standardised(job, media))
    model.write("findings", Findings(own_clusters, space.disagreement(features), originals))
    write_array(job.collection.store, "slots.npy", slots)
    write_array(job.collection.store, "points.npy", space.transform(features))


def _fit_mapping(job: Job, media: tuple[Medium, ...], features: list[Features]) -> Mapping:
    options = job.spec.options
    if all(options.weights.get(medium) == 0 for medium in media):
        raise MediakinError(f"Every medium here ({', '.join(media)}) has weight 0. Let one count.")
    space = fit_shared_space(
        features,
        options.k,
        options.seed,
        weights=[options.weights.get(medium) for medium in media],
        standardise=_standardised(job, media),
    )
    return Mapping(media, space)


def _standardised(job: Job, media: tuple[Medium, ...]) -> list[bool]:
    return [describe(job.collection.survey.encoders[medium]).standardise for medium in media]
