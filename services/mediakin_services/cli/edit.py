"""mediakin edit"""

from collections.abc import Callable
from pathlib import Path

import click

import mediakin
from mediakin_services.cli.summary import print_clusters
from mediakin_services.cli.terminal import print_line


@click.group()
@click.argument("folder", metavar="DIR", type=Path)
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Correct a result's clusters. Edits survive `add --refit`."""
    context.obj = folder


@command.command()
@click.argument("cluster", type=int)
@click.argument("name")
@click.pass_obj
def rename(folder: Path, cluster: int, name: str) -> None:
    """Give a cluster another name."""
    _change(folder, lambda result: result.rename(cluster, name))


@command.command()
@click.argument("clusters", metavar="CLUSTER...", type=int, nargs=-1, required=True)
@click.pass_obj
def merge(folder: Path, clusters: tuple[int, ...]) -> None:
    """Make one cluster of several, with the first one's id and name."""
    _change(folder, lambda result: result.merge(clusters))


@command.command()
@click.argument("cluster", type=int)
@click.option("--parts", default=2, metavar="N", help="How many; 2 if not given.")
@click.pass_obj
def split(folder: Path, cluster: int, parts: int) -> None:
    """Split a cluster where its objects differ most."""
    _change(folder, lambda result: result.split(cluster, parts))


@command.command()
@click.argument("objects", metavar="ID...", nargs=-1, required=True)
@click.option("--to", type=int, metavar="CLUSTER", help="An existing cluster.")
@click.option("--to-new", metavar="NAME", help="A new cluster with this name.")
@click.pass_obj
def move(folder: Path, objects: tuple[str, ...], to: int | None, to_new: str | None) -> None:
    """Move objects to another cluster."""
    if (to is None) == (to_new is None):
        raise click.UsageError("Give either --to or --to-new.")
    _change(folder, lambda result: result.move(objects, (to_new or "") if to is None else to))


@command.command()
@click.argument("entry", type=int, required=False)
@click.pass_obj
def undo(folder: Path, entry: int | None) -> None:
    """Take back an entry of the history, or else the last one."""
    _change(folder, lambda result: result.undo(entry))


@command.command()
@click.argument("entry", type=int, required=False)
@click.pass_obj
def redo(folder: Path, entry: int | None) -> None:
    """Put an entry in force again, or else the one undone last."""
    _change(folder, lambda result: result.redo(entry))


@command.command()
@click.pass_obj
def history(folder: Path) -> None:
    """List every edit, change of labels and addition."""
    for item in mediakin.load(folder).history:
        print_line(f"{item.id:>4}  {item.description}{' (undone)' * item.undone}")


def _change(folder: Path, change: Callable[["mediakin.Result"], "mediakin.Result"]) -> None:
    """Prints the history's entry, and the clusters that are new or have another name or size."""
    result = mediakin.load(folder)
    before = {(it.id, it.name, it.size) for it in result.clusters}
    changed = change(result)
    if entry := changed.entry:
        print_line(
            f"{'Undone' if entry.undone else 'Done'}: {entry.description} (entry {entry.id})"
        )
    print_clusters([it for it in changed.clusters if (it.id, it.name, it.size) not in before])
