"""What a command prints about a finished result."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from mediakin.result.reader import Result
    from mediakin.result.records import Addition

LISTED_CLUSTERS = 20
REASONS = 3


def print_summary(result: "Result", folder: Path, *, addition: bool = True) -> None:
    info = result.info
    click.echo(f"{_counted(info.objects, 'object')} in {_counted(info.clusters, 'cluster')}")
    for cluster in result.clusters[:LISTED_CLUSTERS]:
        click.echo(f"{cluster.id:>4} {cluster.size:>7,}  {cluster.name}")
    if info.clusters > LISTED_CLUSTERS:
        click.echo(f"     and {info.clusters - LISTED_CLUSTERS} more")
    for medium, summary in info.media.items():
        click.echo(f"{medium} counted {summary.weight:.0%}: {summary.note}")
    if addition and info.additions:
        _print_addition(info.additions[-1])
    if info.skipped:
        click.echo(f"{_counted(info.skipped, 'input')} skipped: see {folder / 'skipped.csv'}")
        for reason, count in Counter(row.reason for row in result.skipped).most_common(REASONS):
            click.echo(f"{count:>12,}  {reason}")
    click.echo(f"Report: {folder / 'report.html'}")


def _print_addition(addition: "Addition") -> None:
    click.echo(
        f"The last addition: {addition.added:,} new, {addition.replaced:,} replaced, "
        f"{addition.fit_nowhere:,} that fit nowhere"
    )
    for change in addition.changes:
        sides = (
            " + ".join(f"{cluster_id} ({name})" for cluster_id, name in side.items())
            for side in (change.before, change.after)
        )
        click.echo(f"  {change.kind}: {' -> '.join(filter(None, sides))}")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
