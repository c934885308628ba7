"""mediakin run"""

from pathlib import Path
from typing import Any

import click

import mediakin
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.run_options import run_options
from mediakin_services.cli.summary import print_summary


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--out", type=Path, required=True, metavar="DIR", help="The folder for the result.")
@click.option("--workers", type=int, metavar="N", help="Processes. One per core if not given.")
@click.option(
    "--allow-host",
    "allow_hosts",
    metavar="HOST[:PORT]",
    multiple=True,
    help="A private host that manifests and pages may point to. Repeatable.",
)
@run_options
def command(sources: tuple[str, ...], out: Path, options: dict[str, Any], **machine: Any) -> None:
    """Cluster folders, manifests and sites."""
    with show_progress() as show:
        result = mediakin.run(sources, out, on_progress=show, **machine, **options)
    print_summary(result, out)
