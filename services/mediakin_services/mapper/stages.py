"""The mapper's stage."""

from mediakin.arrayfile import write_array
from mediakin.clustering.duplicates import near_duplicates
from mediakin.errors import MediakinError
from mediakin.matrices import write_matrix
from mediakin.model import PRECEDENCE, Findings, Mapping, Model, channels
from mediakin.pipeline.task import Task
from mediakin.pipeline.voting import read_ballots
from mediakin_services.mapper.placeholders import find_placeholders, hide_placeholders
from mediakin_services.mapper.roster import placeable_slots


def map_media(task: Task) -> None:
    """Fit the space that the media share, and place in it every object that has any features."""
    job, options, model = task.job, task.job.spec.options, Model(task.job.collection)
    ballots = read_ballots(job)
    kept = None if job.spec.fits else model.mapping()
    media = kept.media if kept else tuple(sorted(ballots, key=PRECEDENCE.index))
    slots = placeable_slots(task, ballots, media)
    inputs = channels(job.collection, media, slots, options)
    if all(channel.weight == 0 for channel in inputs):
        raise MediakinError(f"Every medium here ({', '.join(media)}) has weight 0. Let one count.")
    features = [channel.features for channel in inputs]
    by_medium = dict(zip(media, features, strict=True))
    placeholders = kept.placeholders if kept else find_placeholders(by_medium)
    hide_placeholders(by_medium, placeholders)
    if not kept:
        space = model.method.fit_space(inputs, [model.voter(medium) for medium in media], options)
        model.write("mapping", Mapping(media, space, placeholders))
    space = (kept or model.mapping()).space

    own_clusters = {
        medium: ballots[medium].labels_of(slots) for medium in ballots if medium in media
    }
    originals = near_duplicates(features, [channel.standardise for channel in inputs])
    model.write("findings", Findings(own_clusters, space.disagreement(features), originals))
    write_array(job.collection.store, "slots.npy", slots)
    write_matrix(job.collection.store, "points", model.method.points(space, inputs))
