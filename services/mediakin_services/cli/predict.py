"""mediakin predict"""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
import msgspec

import mediakin
from mediakin.cores import worker_count
from mediakin.options import PREDICTION_OPTIONS
from mediakin_services.cli import add
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.run_options import without_defaults
from mediakin_services.cli.terminal import print_line


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(folder: Path, sources: tuple[str, ...], as_json: bool, **others: Any) -> None:
    """Place new objects in a result's clusters, and leave the result as it is."""
    given = without_defaults(others)
    given.setdefault("cache", True)
    given["workers"] = worker_count(others["workers"])  # so that no file can crash this process
    with nullcontext(lambda _: None) if as_json else show_progress() as show:
        predicted = mediakin.load(folder).predict(sources, on_progress=show, **given)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(predicted)))
    for it in predicted:
        if it.cluster is not None and not as_json:
            remark = "  (fits nowhere)" * it.fits_nowhere
            print_line(f"{it.cluster:>4}  {it.confidence:.2f}  {it.id}  {it.name}{remark}")
        for problem in it.skipped:
            print_line(f"Skipped {problem}", err=True)


command.params += [
    it for it in add.command.params if it.name in ("workers", "allow_hosts", *PREDICTION_OPTIONS)
]
