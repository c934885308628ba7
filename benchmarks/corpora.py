"""The labelled corpora: a folder each, with objects.jsonl and labels.csv."""

import argparse
import csv
from pathlib import Path

TEXT_AND_IMAGE = ("flipkart", "labelme8", "openclipart", "tuxpaint", "cn-news", "movies")
OTHERS = ("corel1k", "caltech101", "reuters8", "esc10", "fsdd", "video-genres")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    parser.add_argument(
        "--peer-python", type=Path, help="the interpreter of the peers' own environment"
    )
    return parser


def read_labels(corpus: Path) -> dict[str, str]:
    with (corpus / "labels.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row["label"] for row in csv.DictReader(file) if row["label"]}


def read_sections(corpora: Path, site: str) -> dict[str, str]:
    """A documentation site's sections, by the path of each page."""
    table = (corpora / "sites" / f"{site}.tsv").read_text(encoding="utf-8")
    return dict(line.split("\t") for line in table.splitlines())
