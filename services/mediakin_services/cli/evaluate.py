"""mediakin evaluate"""

import json
from pathlib import Path

import click

import mediakin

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
@click.argument("labels", metavar="LABELS.csv", type=click.Path(exists=True, dir_okay=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(folder: Path, labels: str, as_json: bool) -> None:
    """Score a result against known labels."""
    scores = mediakin.load(folder).evaluate(labels)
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
