"""mediakin run"""

from pathlib import Path
from typing import Any

import click

import mediakin
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.run_options import (
    device_option,
    encoder_option,
    machine_options,
    overwrite_option,
    run_options,
)
from mediakin_services.cli.summary import print_summary


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--out", type=Path, required=True, metavar="DIR", help="The folder for the result.")
@encoder_option
@device_option
@overwrite_option
@machine_options
@run_options
def command(sources: tuple[str, ...], out: Path, options: dict[str, Any], **others: Any) -> None:
    """Cluster folders, manifests and sites."""
    with show_progress(options) as show:
        result = mediakin.run(sources, out, on_progress=show, **others, **options)
    print_summary(result, out)
