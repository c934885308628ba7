"""mediakin level"""

from pathlib import Path

import click

import mediakin
from mediakin_services.cli.summary import print_summary
from mediakin_services.cli.terminal import print_line

NAMES_SHOWN = 4


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("level", type=int, required=False)
def command(folder: Path, level: int | None) -> None:
    """List a result's levels from coarse to fine, or take one of them."""
    result = mediakin.load(folder)
    if level is not None:
        print_summary(result.take_level(level), folder, addition=False)
        return
    for number, clusters in enumerate(result.hierarchy):
        mark = "*" if number == result.info.level else " "
        names = " | ".join(cluster.name for cluster in clusters[:NAMES_SHOWN])
        more = " | ..." if len(clusters) > NAMES_SHOWN else ""
        print_line(f"{mark} {number}: {len(clusters):>4} clusters  {names}{more}")
