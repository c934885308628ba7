"""mediakin search"""

import json
from collections.abc import Callable
from pathlib import Path

import click
import msgspec

import mediakin
from mediakin.medium import ALL_MEDIA, EMBEDDINGS, Medium
from mediakin.search.query import DEFAULT_HITS, DEFAULT_LEVEL, LEVELS, Granularity, Hit
from mediakin_services.cli.run_options import where_option
from mediakin_services.cli.terminal import print_line

SHOWN_CHARACTERS = 70
NOTHING_GOOD = "Nothing matches well. These are only the nearest."


def query_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--like", metavar="ID", multiple=True, help="An object of the result."),
        click.option(
            "--file",
            "files",
            metavar="F",
            multiple=True,
            help="A picture, sound or video, or a vector as .npy.",
        ),
        click.option(
            "--text",
            metavar="T",
            multiple=True,
            help='Words, a "phrase", a code, an id or a file name.',
        ),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@query_options
@click.option(
    "--only",
    type=click.Choice(ALL_MEDIA),
    metavar="MEDIUM",
    help="Rank by this medium's items alone.",
)
@click.option("-n", type=int, default=DEFAULT_HITS, show_default=True, help="How many hits.")
@click.option(
    "--level",
    type=click.Choice(LEVELS),
    default=DEFAULT_LEVEL,
    show_default=True,
    help="How broad the categories are in which the examples meet.",
)
@where_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(
    folder: Path,
    only: Medium | None,
    n: int,
    level: Granularity,
    where: tuple[str, ...],
    as_json: bool,
    **query: tuple[str, ...],
) -> None:
    """Find objects by any mix of texts, files and objects."""
    hits = mediakin.load(folder).search(**query, only=only, n=n, level=level, where=where)
    if all(hit.weak for hit in hits):
        among = " among the objects that meet the conditions" if where else ""
        click.echo(NOTHING_GOOD if hits else f"Nothing was found{among}.", err=True)
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(hits)))
        return
    for hit in hits:
        print_hit(hit)


def print_hit(hit: Hit) -> None:
    weak = "  (weak)" if hit.weak else ""
    print_line(f"{hit.score:6.3f}  {hit.id}  {_matched(hit)}{weak}")


def _matched(hit: Hit) -> str:
    if hit.matched_in:
        return f"{hit.matched_in}: {hit.matched[:SHOWN_CHARACTERS]}"
    where = f" on page {hit.page}" if hit.page else ""
    where += " at {:.1f}-{:.1f} s".format(*hit.seconds) if hit.seconds else ""
    passage = hit.excerpt[max(hit.excerpt.find(hit.matched), 0) :]
    if len(hit.excerpt) - len(passage) + len(hit.matched) <= SHOWN_CHARACTERS:
        passage = hit.excerpt
    if hit.medium in EMBEDDINGS and passage:
        return f"{hit.medium}: {passage[:SHOWN_CHARACTERS]}"
    if hit.medium == "text":
        return f"text{where}: {passage[:SHOWN_CHARACTERS]}"
    # For a sound without speech, the passage is the object's text, which may start with the title.
    repeats_title = hit.title and passage.startswith(hit.title)
    is_shown = hit.matched or (hit.medium == "audio" and passage and not repeats_title)
    said = f": {passage[:SHOWN_CHARACTERS]}" if is_shown else ""
    return f"{hit.medium}: {hit.title[:SHOWN_CHARACTERS] or hit.source}{where}{said}"
