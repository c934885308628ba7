"""mediakin add"""

from pathlib import Path
from typing import Any

import click

import mediakin
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.run_options import device_option, machine_options, run_options
from mediakin_services.cli.summary import print_summary


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option("--refit", is_flag=True, help="Cluster everything again. SOURCE is then optional.")
@device_option
@click.option(
    "--sync",
    is_flag=True,
    help="Leave unchanged objects as they are, and remove those that have left these sources.",
)
@machine_options
@run_options
def command(folder: Path, sources: tuple[str, ...], options: dict[str, Any], **others: Any) -> None:
    """Add objects to a result. The same file or id again replaces the earlier object."""
    with show_progress() as show:
        result = mediakin.add(folder, sources, on_progress=show, **others, **options)
    print_summary(result, folder)
