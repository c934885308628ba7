"""What a command prints about a finished result."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mediakin.result.paths import REPORT, SKIPPED
from mediakin.words.counting import counted
from mediakin_services.cli.terminal import plain, print_line

if TYPE_CHECKING:
    from mediakin.result.files import ResultFiles
    from mediakin.result.losses import Loss
    from mediakin.result.records import Addition, Cluster

LISTED_CLUSTERS = 20
LISTED_IDS = 10
REASONS = 3


def print_summary(result: "ResultFiles", folder: Path, *, addition: bool = True) -> None:
    from mediakin.result.losses import causes

    info, loss = result.info, result.loss
    print_warning(loss)
    click.echo(f"{counted(info.objects, 'object')} in {counted(info.clusters, 'cluster')}")
    print_clusters(result.clusters)
    for medium, summary in info.media.items():
        click.echo(f"{medium} counted {summary.weight:.0%}: {summary.note}")
    if addition and info.additions:
        print_addition(info.additions[-1])
    for note in info.notes:
        print_line(note)
    if loss:
        click.echo(f"{counted(loss.skipped, 'input')} skipped: see {folder / SKIPPED}")
        for cause, count in causes(result.skipped).most_common(REASONS):
            print_line(f"{count:>12,}  {cause}")
    click.echo(f"Report: {folder / REPORT}")


def print_clusters(clusters: Sequence["Cluster"]) -> None:
    for cluster in clusters[:LISTED_CLUSTERS]:
        print_line(
            f"{cluster.id:>4} {cluster.size:>7,}  {cluster.name}{' (weak)' * cluster.is_weak}"
        )
    if len(clusters) > LISTED_CLUSTERS:
        click.echo(f"     and {len(clusters) - LISTED_CLUSTERS} more")


def print_warning(loss: "Loss | None", *, err: bool = False) -> None:
    if loss and loss.warning:
        click.secho(f"Warning: {plain(loss.warning)}", fg="yellow", bold=True, err=err)


def print_addition(addition: "Addition") -> None:
    nowhere = f"{addition.fit_nowhere:,} that fit nowhere"
    if sync := addition.sync:
        counts = {"new": addition.added, "changed": addition.replaced, "gone": addition.removed}
        listed = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
        click.echo(f"The last sync: {listed}, {sync.unchanged:,} unchanged; {nowhere}")
        for (kind, count), ids in zip(
            counts.items(), (sync.new, sync.changed, sync.gone), strict=True
        ):
            if count:
                more = f" and {count - LISTED_IDS:,} more" * (count > LISTED_IDS)
                print_line(f"  {kind}: {', '.join(ids[:LISTED_IDS])}{more}")
    elif addition.removed:
        click.echo(f"The last removal: {counted(addition.removed, 'object')}")
    elif addition.refitted and not addition.sources:
        click.echo("The last refit:" if addition.changes else "The last refit kept every cluster.")
    else:
        click.echo(
            f"The last addition: {addition.added:,} new, {addition.replaced:,} replaced, {nowhere}"
        )
    for change in addition.changes:
        sides = (
            " + ".join(f"{cluster_id} ({name})" for cluster_id, name in side.items())
            for side in (change.before, change.after)
        )
        print_line(f"  {change.kind}: {' -> '.join(filter(None, sides))}")
    if addition.drawn:
        objects = counted(sum(it.count for it in addition.drawn), "object")
        click.echo(
            f"Your corrections drew {objects} along. "
            f"To take that back, undo entry {addition.teaching}."
        )
    for drawn in addition.drawn[:LISTED_CLUSTERS]:
        ids = drawn.ids[:LISTED_IDS]
        more = f" and {drawn.count - len(ids):,} more" * (drawn.count > len(ids))
        print_line(f"  {drawn.source} -> {drawn.target}: {', '.join(ids)}{more}")
