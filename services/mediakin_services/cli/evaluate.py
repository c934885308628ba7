"""mediakin evaluate"""

import json
from pathlib import Path

import click

import mediakin
from mediakin_services.cli.run_options import FILE, label_column_option

TITLES = {
    "ari": "ARI",
    "ami": "AMI",
    "hubert_gamma": "Hubert's gamma",
    "hubert_gamma_raw": "Hubert's gamma, raw",
    "macro_f": "Macro F",
    "micro_f": "Micro F",
    "xie_beni": "Xie-Beni",
}


@click.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("labels", metavar="[LABELS.csv]", type=FILE, required=False)
@label_column_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(folder: Path, labels: Path | None, label_column: str | None, as_json: bool) -> None:
    """Score a result against known labels."""
    if not (labels or label_column):
        raise click.UsageError("Name a table of labels, or a --label-column.")
    scores = mediakin.load(folder).evaluate(labels, label_column=label_column)
    if as_json:
        click.echo(json.dumps(scores))
        return
    for name, value in scores.items():
        click.echo(f"{title(name):<30}{shown(value)}")


def title(name: str) -> str:
    return TITLES.get(name, name.replace("_", " ").capitalize())


def shown(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}"
