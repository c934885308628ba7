"""mediakin remove"""

from pathlib import Path

import click

import mediakin
from mediakin.words.counting import counted
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.summary import print_summary


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def command(folder: Path, ids: tuple[str, ...]) -> None:
    """Erase objects from a result. Neither this nor an earlier addition can then be undone."""
    with show_progress() as show:
        result = mediakin.load(folder).remove(ids, on_progress=show)
    print_summary(result, folder, addition=False)
    click.echo(f"Removed {counted(len(set(ids)), 'object')}.")
