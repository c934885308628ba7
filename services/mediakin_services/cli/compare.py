"""mediakin compare"""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

import mediakin
from mediakin.errors import MediakinError
from mediakin.options import METHODS, MethodName, Options, checked_options, count_options
from mediakin_services.cli.evaluate import shown, title
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.run_options import FILE, machine_options, unsteered_options
from mediakin_services.cli.summary import print_warning
from mediakin_services.cli.terminal import print_line

FITTING = ("k", "threshold", "seed", "weights")
COLUMNS = ("clusters", "ari", "ami", "hubert_gamma", "macro_f", "micro_f", "xie_beni", "seconds")


def _methods(context: click.Context, option: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    names = ",".join(lists).replace(",", " ").split()
    return [click.Choice(list(METHODS)).convert(name, option, context) for name in names]


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--methods",
    metavar="NAME,NAME",
    multiple=True,
    callback=_methods,
    help="The methods to compare. All if not given.",
)
@click.option("--labels", metavar="LABELS.csv", type=FILE, help="Known labels to score against.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list with every measure.")
@machine_options
@unsteered_options
def command(
    sources: tuple[str, ...],
    methods: list[MethodName],
    labels: Path | None,
    as_json: bool,
    options: dict[str, Any],
    **machine: Any,
) -> None:
    """Run several methods on one collection, encoding it once. SOURCE may be a result's DIR.

    -k and --threshold apply to the methods that take them.
    """
    from mediakin.result.evaluation import compare  # loads scikit-learn
    from mediakin.tables.labels import label_sets

    if "method" in options:
        methods = [options.pop("method"), *methods]
    contenders = _contenders(methods or list(METHODS), options)
    known = label_sets(labels) if labels else None
    reading = {name: value for name, value in options.items() if name not in FITTING}
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(compare(_encoded(sources, reading, machine, scratch), contenders, known))
    click.echo(json.dumps(rows) if as_json else _table(rows))


def _contenders(methods: list[MethodName], given: Mapping[str, Any]) -> list[Options]:
    taken = {count_options(method)[0] for method in methods}
    # What no method takes is passed on, to be refused.
    return [
        checked_options(
            {**given, "method": method}
            | dict.fromkeys(taken.intersection(count_options(method)[1:]))
        )
        for method in dict.fromkeys(methods)
    ]


def _encoded(
    sources: Sequence[str], reading: dict[str, Any], machine: dict[str, Any], scratch: str
) -> "mediakin.Result":
    from mediakin.result.folder import is_result

    if len(sources) > 1 or not is_result(Path(sources[0]).expanduser()):
        with show_progress() as show:
            result = mediakin.run(sources, scratch, on_progress=show, **machine, **reading)
        if loss := result.loss:
            print_warning(loss, err=True)
            print_line(loss.summary, err=True)
            print_line(f"The first is {result.skipped[0].source}.", err=True)
        return result
    result = mediakin.load(sources[0])
    for name, value in reading.items():
        if value != getattr(result.info.options, name):
            raise MediakinError(
                f"{sources[0]} is encoded already. To set {name}, name its sources."
            )
    return result


def _table(rows: Sequence[Mapping[str, Any]]) -> str:
    columns = [name for name in COLUMNS if name in rows[0]]
    lines = [["Method", *map(title, columns)]]
    lines += [[row["method"], *(shown(row[name]) for name in columns)] for row in rows]
    first, *widths = (max(map(len, cells)) for cells in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([line[0].ljust(first), *map(str.rjust, line[1:], widths)]) for line in lines
    )
