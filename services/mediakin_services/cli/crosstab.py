"""mediakin crosstab"""

import json
from pathlib import Path

import click
import msgspec

import mediakin
from mediakin.explanation.records import DEFAULT_MISFILED, CrossRow
from mediakin.words.counting import counted
from mediakin_services.cli.terminal import print_line

SHOWN_VALUES = 5


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("column")
@click.option(
    "-n", type=int, default=DEFAULT_MISFILED, show_default=True, help="How many misfiled objects."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every count.")
def command(folder: Path, column: str, n: int, as_json: bool) -> None:
    """Count a column's categories by cluster, and list the objects that seem misfiled."""
    table = mediakin.load(folder).crosstab(column, n=n)
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(table)))
        return
    for row in table.clusters:
        print_line(f"{row.id:>4}  {row.name}: {_counts(row)}")
    click.echo(f"\nPerhaps misfiled: {counted(table.misfiled_total, 'object')}")
    for it in table.misfiled:
        neighbours = f"{it.support:.0%} of its neighbours have {it.suggested}"
        print_line(f"  {it.id}  has {it.value}, and {neighbours}")


def _counts(row: CrossRow) -> str:
    counts = list(row.counts.items())
    rest = sum(count for _, count in counts[SHOWN_VALUES:])
    shown = [*counts[:SHOWN_VALUES], ("(other)", rest), ("(missing)", row.missing)]
    return ", ".join(f"{value} {count:,}" for value, count in shown if count)
