"""mediakin edit"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import mediakin
from mediakin_services.cli.summary import print_summary

if TYPE_CHECKING:
    from mediakin.result.reader import Result


@click.group()
@click.argument("folder", metavar="DIR", type=Path)
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Correct a result's clusters. Edits survive `add --refit`."""
    context.obj = folder


@command.result_callback()
def _print(result: "Result", folder: Path) -> None:
    print_summary(result, folder, addition=False)


@command.command()
@click.argument("cluster", type=int)
@click.argument("name")
@click.pass_obj
def rename(folder: Path, cluster: int, name: str) -> "Result":
    """Give a cluster another name."""
    return mediakin.load(folder).rename(cluster, name)


@command.command()
@click.argument("clusters", metavar="CLUSTER...", type=int, nargs=-1, required=True)
@click.pass_obj
def merge(folder: Path, clusters: tuple[int, ...]) -> "Result":
    """Make one cluster of several, with the first one's id and name."""
    return mediakin.load(folder).merge(clusters)


@command.command()
@click.argument("cluster", type=int)
@click.option("--parts", default=2, metavar="N", help="How many; 2 if not given.")
@click.pass_obj
def split(folder: Path, cluster: int, parts: int) -> "Result":
    """Split a cluster where its objects differ most."""
    return mediakin.load(folder).split(cluster, parts)


@command.command()
@click.argument("objects", metavar="ID...", nargs=-1, required=True)
@click.option("--to", type=int, metavar="CLUSTER", help="An existing cluster.")
@click.option("--to-new", metavar="NAME", help="A new cluster with this name.")
@click.pass_obj
def move(folder: Path, objects: tuple[str, ...], to: int | None, to_new: str | None) -> "Result":
    """Move objects to another cluster."""
    if (to is None) == (to_new is None):
        raise click.UsageError("Give either --to or --to-new.")
    return mediakin.load(folder).move(objects, (to_new or "") if to is None else to)


@command.command()
@click.pass_obj
def undo(folder: Path) -> "Result":
    """Take back the last edit."""
    return mediakin.load(folder).undo()
