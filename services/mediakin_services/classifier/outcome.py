"""From the members' scores to the predictions and the report."""

from collections.abc import Sequence

from mediakin.classification import review
from mediakin.classification.committee import ABSTAINS, Committee, choices
from mediakin.classification.examples import Examples
from mediakin.classification.records import Member, Prediction, Report, Suspect
from mediakin.clustering.blocks import Floats
from mediakin_services.classifier.desk import Brief, Desk

DECIMALS = 3


def count_votes(desk: Desk) -> tuple[Report, list[Prediction]]:
    brief = desk.store.read_json("brief.json", Brief)
    committee, examples, shared = desk.committee(), desk.examples, desk.view("shared")
    rows = desk.unlabelled(shared)
    shares = committee.shares(desk.predicted)
    predictions = _predictions(desk, committee, shares, [brief.ids[row] for row in rows])
    held_out = committee.held_out_shares(desk.held_out, examples)
    accuracy = review.accuracy(held_out, examples)
    report = Report(
        settings=desk.settings,
        labelled=len(examples),
        predicted=len(predictions),
        classes=examples.classes,
        accuracy=None if accuracy is None else round(accuracy, DECIMALS),
        confusion=review.confusion(held_out, examples).tolist(),
        suspects=_suspects(held_out, examples, brief.ids),
        label_next=[brief.ids[row] for row in review.worth_labelling(shares, rows, shared)],
        members=_members(committee),
        notes=[*brief.notes, *_notes(predictions)],
        basis=brief.basis,
    )
    return report, predictions


def _predictions(
    desk: Desk, committee: Committee, shares: Floats, ids: Sequence[str]
) -> list[Prediction]:
    classes = desk.examples.classes
    votes = {
        medium: choices(desk.predicted(member)) for medium, member in committee.speakers.items()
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
        for place in review.suspects(held_out, examples)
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
