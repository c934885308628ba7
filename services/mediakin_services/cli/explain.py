"""mediakin explain"""

import json
import math
from pathlib import Path

import click
import msgspec

import mediakin
from mediakin.explanation.records import Timeline
from mediakin_services.cli.terminal import print_line

BARS = "·▁▂▃▄▅▆▇█"


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.option(
    "--column", "columns", metavar="NAME", multiple=True, help="Only by this one. Repeatable."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(folder: Path, columns: tuple[str, ...], as_json: bool) -> None:
    """Show what sets each cluster apart in your columns, and its size over time."""
    explanation = mediakin.load(folder).explain(columns)
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(explanation)))
        return
    if not explanation.columns:
        click.echo("This result has no columns: no manifest or file gave any.")
        return
    for cluster in explanation.clusters:
        print_line(f"{cluster.id:>4} {cluster.size:>7,}  {cluster.name}")
        lines = [str(it) for it in (*cluster.traits, *cluster.trends)]
        if cluster.size and not lines:
            lines = ["nothing sets it apart beyond chance"]
        lines += [
            _chart(it, cluster.id) for it in explanation.timelines if any(it.sizes[cluster.id])
        ]
        for line in lines:
            print_line(f"{'':14}{line}")


def _chart(timeline: Timeline, cluster: int) -> str:
    sizes, starts = timeline.sizes[cluster], timeline.starts
    bars = "".join(BARS[math.ceil(size / max(sizes) * (len(BARS) - 1))] for size in sizes)
    return f"{timeline.column} by {timeline.period}: {starts[0]} {bars} {starts[-1]}"
