"""mediakin export"""

from pathlib import Path

import click

import mediakin


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("out", type=Path)
@click.option("--links", is_flag=True, help="Link to the originals instead of copying them.")
def command(folder: Path, out: Path, links: bool) -> None:
    """Write a result as a table or as folders.

    OUT is a new file ending in .csv, .jsonl or .parquet, or a new folder for a folder per cluster.
    """
    exported = mediakin.load(folder).export(out, links=links)
    click.echo(f"Wrote {out}" + (f": {exported.files:,} files" if out.is_dir() else ""))
    if exported.previews:
        click.echo(f"{exported.previews:,} are thumbnails, since the originals are not at hand.")
    if exported.missing:
        click.echo(f"{exported.missing:,} are left out, since the originals are not at hand.")
