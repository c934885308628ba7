"""mediakin classify"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mediakin
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.run_options import FILE, label_column_option, workers_option
from mediakin_services.cli.terminal import print_line

if TYPE_CHECKING:
    from mediakin.classification.records import Report

SHOWN = 10
WIDEST_MATRIX = 20


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.option(
    "--labels",
    metavar="LABELS.csv",
    type=FILE,
    help="A table of `id` and `label`, which replaces the labels stored in DIR.",
)
@label_column_option
@click.option(
    "--out", metavar="PREDICTIONS.csv", type=Path, help="Where to copy the predictions to."
)
@click.option(
    "--method",
    metavar="blend|r0|r1|r2",
    help="Weighted soft votes (the default), or a majority of members chosen by a rule.",
)
@click.option("--size", type=int, metavar="N", help="How many members a rule chooses, 3 to 19.")
@workers_option
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def command(
    folder: Path, labels: Path | None, out: Path | None, as_json: bool, **options: Any
) -> None:
    """Learn from labels for some objects, and predict the others."""
    import msgspec

    from mediakin.classification.stored import PREDICTIONS, check_destination
    from mediakin.storage.drafts import whole_file

    result = mediakin.load(folder)
    if out:
        check_destination(out, labels)
    with show_progress() as show:
        found = result.classify(labels, on_progress=show, **options)
    if out:
        with found.store.open(PREDICTIONS) as stored, whole_file(out) as copy:
            shutil.copyfileobj(stored, copy)
    report = found.report
    for note in report.notes:
        print_line(note, err=True)
    if as_json:
        click.echo(msgspec.json.encode(report))
        return
    _print_report(report)
    click.echo(f"\nPredictions: {out or Path(str(found.store.folder), PREDICTIONS)}")


def _print_report(report: "Report") -> None:
    click.echo(
        f"Predicted {report.predicted:,} objects from {report.labelled:,} labels "
        f"in {len(report.classes)} classes."
    )
    if report.accuracy is not None:
        click.echo(f"Cross-validated accuracy: {report.accuracy:.3f}\n")
        confusion = _matrix if len(report.classes) <= WIDEST_MATRIX else _mix_ups
        for line in confusion(report):
            print_line(line)
    if report.suspects:
        click.echo("\nLabels that look wrong:")
    for suspect in report.suspects[:SHOWN]:
        print_line(
            f"  {suspect.id}: {suspect.label}, but looks like {suspect.suggested} "
            f"({suspect.confidence:.2f})"
        )
    if len(report.suspects) > SHOWN:
        click.echo("  --json lists more.")
    if report.label_next:
        click.echo("\nMost worth labelling next:")
    for object_id in report.label_next[:SHOWN]:
        print_line(f"  {object_id}")


def _matrix(report: "Report") -> list[str]:
    """Names come last, since their width on a terminal is not known."""
    width = max(len(str(max(map(max, report.confusion)))), 2) + 1
    numbers = range(1, len(report.classes) + 1)
    lines = ["Confusion (a row per label, a column per prediction):"]
    lines.append("".join(f"{number:>{width}}" for number in numbers))
    for number, name, row in zip(numbers, report.classes, report.confusion, strict=True):
        lines.append("".join(f"{count or '.':>{width}}" for count in row) + f"   {number} {name}")
    return lines


def _mix_ups(report: "Report") -> list[str]:
    pairs = [
        (count, given, predicted)
        for given, row in zip(report.classes, report.confusion, strict=True)
        for predicted, count in zip(report.classes, row, strict=True)
        if count and given != predicted
    ]
    commonest = sorted(pairs, key=lambda pair: -pair[0])[:SHOWN]
    lines = [f"{count:>6,}  {given} taken for {predicted}" for count, given, predicted in commonest]
    return ["Commonest confusions (--json has the matrix):", *lines]
