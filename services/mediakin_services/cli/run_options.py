"""The options that several commands share, among them all of `mediakin.options.Options`."""

import functools
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import click

from mediakin.medium import ALL_MEDIA, MEDIA
from mediakin.options import METHODS, Options, Preset


def _weights(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for pair in pairs:
        medium, _separator, number = pair.partition("=")
        if medium not in ALL_MEDIA or not number:
            names = ", ".join(ALL_MEDIA)
            raise click.BadParameter(f"{pair!r} is not MEDIUM=W, with one of {names}.")
        weights[medium] = click.FLOAT(number)
    return weights


def _columns(medium: str) -> Callable[[Any], Any]:
    return click.option(
        f"--{medium}-column",
        f"{medium}_columns",
        metavar="NAME",
        multiple=True,
        help=f"A manifest column that holds the {medium}. Repeatable.",
    )


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
label_column_option = click.option(
    "--label-column", metavar="NAME", help="The manifest column that holds the labels."
)

_OPTIONS = [
    click.option("-k", type=int, metavar="N", help="Number of clusters. Found if not given."),
    click.option("--seed", type=int, metavar="S", help="Random seed, 0 if not given."),
    click.option(
        "--preset",
        type=click.Choice(get_args(Preset)),
        help="Which models to use. `fast` puts no picture or speech into words, `best` is slower, "
        "and `classic` needs no model.",
    ),
    click.option(
        "--method",
        type=click.Choice(list(METHODS)),
        metavar="NAME",
        help=f"How to cluster: {', '.join(METHODS)}. The first if not given.",
    ),
    click.option(
        "--threshold",
        type=float,
        metavar="T",
        help="For the star methods, the similarity that joins objects. Found if not given.",
    ),
    click.option(
        "--weight",
        "weights",
        metavar="MEDIUM=W",
        multiple=True,
        callback=_weights,
        help="How much a medium counts; 0 leaves it out. Repeatable.",
    ),
    click.option(
        "--no-cache",
        "cache",
        flag_value=False,
        default=True,
        help="Neither read nor write cached features and pages.",
    ),
    click.option(
        "--no-transcribe",
        "transcribe",
        flag_value=False,
        default=True,
        help="Do not transcribe speech.",
    ),
    click.option(
        "--no-read-scans",
        "read_scans",
        flag_value=False,
        default=True,
        help="Do not read the text in scans and screenshots.",
    ),
    click.option(
        "--stop-word",
        "stop_words",
        metavar="WORD",
        multiple=True,
        help="A word to keep out of the clusters' names. Repeatable.",
    ),
    click.option(
        "--report-column",
        "report_columns",
        metavar="NAME",
        multiple=True,
        help="A column whose values report.html may hold. Repeatable.",
    ),
    click.option("--id-column", metavar="NAME", help="The manifest column that holds the ids."),
    *map(_columns, MEDIA),
    click.option(
        "--embedding-column",
        "embedding_columns",
        metavar="NAME",
        multiple=True,
        help="A manifest column that holds vectors of your own. Repeatable.",
    ),
    click.option(
        "--ignore-column",
        "ignored_columns",
        metavar="NAME",
        multiple=True,
        help="A manifest column that is only carried along, whatever its header. Repeatable.",
    ),
    click.option("--subfolder-objects", is_flag=True, help="Make each subfolder one object."),
    click.option("--max-pages", type=int, metavar="N", help="Crawl at most this many pages."),
    click.option("--depth", type=int, metavar="N", help="Follow links at most this deep."),
    click.option("--delay", type=float, metavar="SECONDS", help="Pause between a host's requests."),
    click.option("--same-host-only", is_flag=True, help="Fetch nothing from any other host."),
    click.option(
        "--include",
        metavar="PATTERN",
        multiple=True,
        help="Crawl the site's URLs that contain this, not the start URL's folder; * is any text. "
        "Repeatable.",
    ),
    click.option(
        "--exclude",
        metavar="PATTERN",
        multiple=True,
        help="Crawl no URL that contains this. Repeatable.",
    ),
]
_STEERING = [
    click.option(
        "--category",
        "categories",
        metavar="'NAME[: DESCRIPTION]'",
        multiple=True,
        help="Make a cluster of this name, for the objects that match it. Repeatable.",
    ),
    click.option(
        "--categories", "category_file", metavar="FILE", type=FILE, help="The same, one a line."
    ),
    click.option(
        "--no-categories/--with-categories",
        help="Whether to cluster freely, dropping any names. Labels then only serve `classify`.",
    ),
    click.option(
        "--only-categories/--other-clusters",
        help="Whether what fits no category goes to the nearest, or forms clusters (the default).",
    ),
    click.option(
        "--labels", metavar="TABLE", type=FILE, help="Examples of categories: `id` and `label`."
    ),
    label_column_option,
]


workers_option = click.option(
    "--workers", type=int, metavar="N", help="Processes. One per core if not given."
)
encoder_option = click.option(
    "--encoder",
    "encoders",
    metavar="MODEL",
    multiple=True,
    help="A text or image model of your own: hf:REPOSITORY, or a folder. Repeatable.",
)
device_option = click.option(
    "--device", metavar="NAME", help="Encode with PyTorch on this device, such as cuda or mps."
)
where_option = click.option(
    "--where",
    metavar="'COLUMN OP VALUE'",
    multiple=True,
    help="Only objects that meet this condition, such as 'price < 20'. Repeatable.",
)

overwrite_option = click.option(
    "--overwrite",
    is_flag=True,
    help="Replace DIR even if it holds additions, edits or labels, or if sources failed.",
)


def port_option(name: str, default: int, meaning: str) -> Callable[[Any], Any]:
    kind = click.IntRange(0, 65535)
    return click.option(name, type=kind, default=default, metavar="P", help=meaning)


def machine_options(command: Callable[..., None]) -> Callable[..., None]:
    """For commands whose job runs on this machine."""
    allow_host = click.option(
        "--allow-host",
        "allow_hosts",
        metavar="HOST[:PORT]",
        multiple=True,
        help="A private host that manifests and pages may point to. Repeatable.",
    )
    return workers_option(allow_host(command))


def without_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """Of the running command's options, those that the user has set."""
    source_of = click.get_current_context().get_parameter_source
    default = click.core.ParameterSource.DEFAULT
    return {name: value for name, value in values.items() if source_of(name) is not default}


def unsteered_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which receives those that were set as the dict `options`."""

    @functools.wraps(command)
    def with_options(**arguments: object) -> None:
        names = [option.name for option in fields(Options) if option.name in arguments]
        options = without_defaults({name: arguments.pop(name) for name in names})
        command(options=options, **arguments)

    for option in reversed(_OPTIONS):
        option(with_options)
    return with_options


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """The same, with the categories and labels among them."""

    @functools.wraps(command)
    def with_steering(
        options: dict[str, Any],
        category_file: Path | None,
        labels: Path | None,
        **arguments: object,
    ) -> None:
        if category_file:
            from mediakin.tables.categories import read_categories

            options["categories"] = (
                *read_categories(category_file),
                *options.get("categories", ()),
            )
        command(options=options | ({"labels": labels} if labels else {}), **arguments)

    for option in reversed(_STEERING):
        option(with_steering)
    return unsteered_options(with_steering)
