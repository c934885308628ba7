"""From the members' scores to the predictions and the report."""

from collections.abc import Sequence

import numpy as np

from mediakin.classification.records import Member, Prediction, Report, Suspect
from mediakin.numeric.blocks import Floats, Ints
from mediakin_services.classifier.committee import ABSTAINS, Committee, choices
from mediakin_services.classifier.examples import NEVER_HELD_OUT, Examples
from mediakin_services.classifier.views import View
from mediakin_services.classifier.workspace import INPUTS, Inputs, Workspace

DECIMALS = 3
MOST_SUSPECTS = 100
# By how much another class must lead an example's own for its label to look wrong.
DOUBT = 0.4
SUGGESTIONS = 20
CANDIDATES = 2000


def count_votes(workspace: Workspace) -> tuple[Report, list[Prediction]]:
    inputs = workspace.store.read_json(INPUTS, Inputs)
    committee, examples = workspace.committee(), workspace.examples
    shared = workspace.view("shared")
    rows = workspace.unlabelled(shared)
    shares = committee.shares(workspace.predicted)
    predictions = _predictions(workspace, committee, shares, [inputs.ids[row] for row in rows])
    held_out = committee.held_out_shares(workspace.held_out, examples)
    accuracy = held_out_accuracy(held_out, examples)
    report = Report(
        settings=workspace.settings,
        labelled=len(examples),
        predicted=len(predictions),
        classes=examples.classes,
        accuracy=None if accuracy is None else round(accuracy, DECIMALS),
        confusion=confusion_matrix(held_out, examples).tolist(),
        suspects=_suspects(held_out, examples, inputs.ids),
        label_next=[inputs.ids[row] for row in worth_labelling(shares, rows, shared)],
        members=_members(committee),
        notes=[*inputs.notes, *_notes(predictions)],
        basis=inputs.basis,
    )
    return report, predictions


def _predictions(
    workspace: Workspace, committee: Committee, shares: Floats, ids: Sequence[str]
) -> list[Prediction]:
    classes = workspace.examples.classes
    votes = {
        medium: choices(workspace.predicted(member))
        for medium, member in committee.speakers.items()
    }
    confidences = shares.max(axis=1).astype(float).round(DECIMALS).tolist()
    return [
        Prediction(
            ids[row],
            None if choice == ABSTAINS else classes[choice],
            confidences[row],
            {medium: classes[own[row]] for medium, own in votes.items() if own[row] != ABSTAINS},
        )
        for row, choice in enumerate(choices(shares).tolist())
    ]


def _suspects(held_out: Floats, examples: Examples, ids: Sequence[str]) -> list[Suspect]:
    return [
        Suspect(
            ids[examples.rows[place]],
            examples.classes[examples.targets[place]],
            examples.classes[held_out[place].argmax()],
            round(float(held_out[place].max()), DECIMALS),
        )
        for place in doubtful(held_out, examples)
    ]


def _members(committee: Committee) -> list[Member]:
    accuracies = committee.accuracies.round(DECIMALS).tolist()
    shares = (committee.weights / (committee.weights.sum() or 1)).round(DECIMALS).tolist()
    return list(map(Member, committee.members, accuracies, shares))


def _notes(predictions: Sequence[Prediction]) -> list[str]:
    if not predictions:
        return ["Every object has a label, so there is nothing to predict."]
    if left := sum(prediction.label is None for prediction in predictions):
        return [
            f"{left:,} of the objects got no label, since no labelled object has any of their "
            "media. Label some of them."
        ]
    return []


def held_out_accuracy(held_out: Floats, examples: Examples) -> float | None:
    right = (choices(held_out) == examples.targets)[examples.folds != NEVER_HELD_OUT]
    return float(right.mean()) if len(right) else None


def confusion_matrix(held_out: Floats, examples: Examples) -> Ints:
    """(given, predicted). Examples on which every member abstains are not counted."""
    chosen, k = choices(held_out), len(examples.classes)
    pairs = (examples.targets * k + chosen)[chosen != ABSTAINS]
    return np.bincount(pairs, minlength=k * k).reshape(k, k)


def doubtful(held_out: Floats, examples: Examples) -> Ints:
    """Places among the examples, the most doubtful first."""
    lead = held_out.max(axis=1) - held_out[np.arange(len(examples)), examples.targets]
    ranked = np.argsort(-lead, kind="stable")[:MOST_SUSPECTS]
    return ranked[: np.count_nonzero(lead > DOUBT)]


def worth_labelling(shares: Floats, rows: Ints, view: View) -> list[int]:
    """Of `rows`, those that are closest to a tie and least like each other."""
    second, first = np.partition(shares, -2, axis=1)[:, -2:].T
    candidates = np.argsort(first - second, kind="stable")[:CANDIDATES]
    doubt = 1 - (first - second)[candidates]
    points = view.at(rows[candidates])
    novelty = np.ones(len(candidates))
    picked: list[int] = []
    for _ in range(min(SUGGESTIONS, len(candidates))):
        worth = doubt * novelty
        worth[picked] = -np.inf
        picked.append(best := int(worth.argmax()))
        novelty = np.minimum(novelty, 1 - points @ points[best])
    return [int(row) for row in rows[candidates[picked]]]
