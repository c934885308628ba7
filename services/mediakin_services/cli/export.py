"""mediakin export"""

from pathlib import Path

import click

import mediakin
from mediakin_services.cli.run_options import where_option


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("out", type=Path)
@click.option("--links", is_flag=True, help="Link to the originals instead of copying them.")
@where_option
def command(folder: Path, out: Path, links: bool, where: tuple[str, ...]) -> None:
    """Write a result as a table or as folders.

    OUT is a new file ending in .csv, .jsonl or .parquet, or a new folder for a folder per cluster.
    """
    result = mediakin.load(folder)
    exported = result.export(out, links=links, where=where)
    click.echo(f"Wrote {out}" + (f": {exported.files:,} files" if out.is_dir() else ""))
    if where:
        click.echo(f"{exported.objects:,} of {result.info.objects:,} objects meet the conditions.")
    if exported.previews:
        click.echo(f"{exported.previews:,} are thumbnails, since the originals are not at hand.")
    if exported.missing:
        click.echo(f"{exported.missing:,} are left out, since the originals are not at hand.")
