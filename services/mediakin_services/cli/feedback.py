"""mediakin feedback"""

from pathlib import Path

import click

import mediakin
from mediakin_services.cli.run_options import FILE
from mediakin_services.cli.search import query_options


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@query_options
@click.option("--opened", metavar="ID", multiple=True, help="A hit that was worth a look.")
@click.option("--saved", metavar="ID", multiple=True, help="A hit that was right.")
@click.option(
    "--lists",
    metavar="LISTS.csv",
    type=FILE,
    help="Another search engine's results: query, id, and optionally rank and label.",
)
def command(folder: Path, lists: Path | None, **feedback: tuple[str, ...]) -> None:
    """Teach search which objects answer a query."""
    result = mediakin.load(folder)
    if any(feedback.values()) or not lists:
        result.give_feedback(**feedback)
        click.echo("Noted.")
    if lists:
        counts = result.import_lists(lists)
        click.echo(
            f"Lists: {counts.lists:,}. Entries: {counts.entries:,}, "
            f"of which {counts.unknown_ids:,} wait for their objects to be added."
        )
