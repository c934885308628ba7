"""The classifier's stages. No model is stored: a member is fitted anew wherever it is needed."""

import numpy as np

from mediakin.arrayfile import write_array, write_model
from mediakin.classification import pool
from mediakin.classification.checks import check_labels
from mediakin.classification.committee import elect
from mediakin.classification.examples import arrange
from mediakin.classification.stored import Classification
from mediakin.classification.training import LABELS
from mediakin.classification.views import make_views
from mediakin.clustering.sampling import presence
from mediakin.encoders.catalogue import describe
from mediakin.model import PRECEDENCE, space_features
from mediakin.pipeline.classifying import PREPARE
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Counts
from mediakin.result.reader import Result
from mediakin_services.classifier.desk import Brief, Desk
from mediakin_services.classifier.outcome import count_votes


def prepare(task: Task) -> Counts:
    """Read the result once: its labelled objects, and the views of its stored features."""
    desk = Desk(task.job)
    result = Result(desk.result_store())
    labels = task.job.uploads.read_json(LABELS, dict[str, str])
    notes = check_labels(labels, result.ids, desk.settings)
    basis = result.classification.basis(labels)
    desk.store.write_json("brief.json", Brief(result.ids, notes, basis))
    rows = [row for row, object_id in enumerate(result.ids) if object_id in labels]
    examples = arrange(np.array(rows), [labels[result.ids[row]] for row in rows], desk.seed)
    write_model(desk.store, "examples.npz", examples)

    media = tuple(sorted(result.info.media, key=PRECEDENCE.index))
    stored = zip(media, space_features(result.collection, media, result.slots), strict=True)
    features = {medium: values for medium, values in stored if presence(values).any()}
    encoders = result.collection.survey.encoders
    standardise = [describe(encoders[medium]).standardise for medium in features]
    for name, view in make_views(features, standardise, desk.seed):
        write_model(desk.store, f"views/{name}.npz", view)
    return dict.fromkeys(pool.members(desk.settings.method, features), 1)


def validate(task: Task) -> None:
    """One member's out-of-fold scores for the labelled objects."""
    desk, member = Desk(task.job), task.unit.part
    scores = pool.held_out_scores(member, desk.view(pool.view_of(member)), desk.examples, desk.seed)
    write_array(desk.store, f"held-out/{member}.npy", scores)


def select(task: Task) -> Counts:
    desk = Desk(task.job)
    members = list(task.job.receipts()[PREPARE].counts)
    committee = elect(members, desk.held_out, desk.examples, desk.settings)
    write_model(desk.store, "committee.npz", committee)
    return dict.fromkeys(committee.voters, 1)


def predict(task: Task) -> None:
    """One member's scores for the other objects, after learning from all folds."""
    desk, member = Desk(task.job), task.unit.part
    view = desk.view(pool.view_of(member))
    scores = pool.scores(member, view, desk.examples, desk.unlabelled(view), desk.seed)
    write_array(desk.store, f"predicted/{member}.npy", scores)


def vote(task: Task) -> None:
    """Put the predictions and the report into the result."""
    desk = Desk(task.job)
    report, predictions = count_votes(desk)
    Classification(desk.result_store()).publish(report, predictions, [*desk.committee().speakers])
