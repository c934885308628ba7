"""The classifier's stages. No model is stored: a member is fitted anew wherever it is needed."""

import numpy as np

from mediakin.classification.checks import check_labels
from mediakin.classification.stored import Classification
from mediakin.encoders.catalogue import describe
from mediakin.numeric.sampling import presence
from mediakin.pipeline.plan import PREPARE
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import MembersChosen
from mediakin.result.files import ResultFiles
from mediakin.result.model import PRECEDENCE, space_features
from mediakin.storage.arrayfile import write_array, write_model
from mediakin_services.classifier.committee import elect
from mediakin_services.classifier.examples import arrange
from mediakin_services.classifier.members import (
    held_out_scores,
    member_names,
    member_scores,
    view_of,
)
from mediakin_services.classifier.predictions import count_votes
from mediakin_services.classifier.views import make_views
from mediakin_services.classifier.workspace import INPUTS, Inputs, Workspace


def prepare(task: Task) -> MembersChosen:
    """Read the result once: its labelled objects, and the views of its stored features."""
    workspace = Workspace(task.job)
    result = ResultFiles(workspace.result_store())
    labels = workspace.labels()
    notes = check_labels(labels, result.ids, workspace.settings)
    basis = Classification(result.store).basis(labels)
    workspace.store.write_json(INPUTS, Inputs(result.ids, notes, basis))
    rows = [row for row, object_id in enumerate(result.ids) if object_id in labels]
    examples = arrange(np.array(rows), [labels[result.ids[row]] for row in rows], workspace.seed)
    write_model(workspace.store, "examples.npz", examples)

    media = tuple(sorted(result.info.media, key=PRECEDENCE.index))
    stored = zip(media, space_features(result.collection, media, result.slots), strict=True)
    features = {medium: values for medium, values in stored if presence(values).any()}
    encoders = result.collection.survey.encoders
    standardise = [describe(encoders[medium]).standardise for medium in features]
    for name, view in make_views(features, standardise, workspace.seed):
        write_model(workspace.store, f"views/{name}.npz", view)
    return MembersChosen(tuple(member_names(workspace.settings.method, features)))


def validate(task: Task) -> None:
    """One member's out-of-fold scores for the labelled objects."""
    workspace, member = Workspace(task.job), task.unit.key
    scores = held_out_scores(
        member, workspace.view(view_of(member)), workspace.examples, workspace.seed
    )
    write_array(workspace.store, f"held-out/{member}.npy", scores)


def select(task: Task) -> MembersChosen:
    workspace = Workspace(task.job)
    members = task.job.receipts()[PREPARE].outcome_as(MembersChosen).members
    committee = elect(members, workspace.held_out, workspace.examples, workspace.settings)
    write_model(workspace.store, "committee.npz", committee)
    return MembersChosen(tuple(committee.voters))


def predict(task: Task) -> None:
    """One member's scores for the other objects, after learning from all folds."""
    workspace, member = Workspace(task.job), task.unit.key
    view = workspace.view(view_of(member))
    scores = member_scores(
        member, view, workspace.examples, workspace.unlabelled(view), workspace.seed
    )
    write_array(workspace.store, f"predicted/{member}.npy", scores)


def vote(task: Task) -> None:
    """Put the predictions and the report into the result."""
    workspace = Workspace(task.job)
    report, predictions = count_votes(workspace)
    Classification(workspace.result_store()).publish(
        report, predictions, [*workspace.committee().speakers]
    )
