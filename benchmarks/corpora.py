"""The labelled corpora: a folder each, with objects.jsonl and labels.csv."""

import argparse
import csv
import json
from pathlib import Path

TEXT_AND_IMAGE = ("flipkart", "labelme8", "openclipart", "tuxpaint", "cn-news", "movies")
OTHERS = ("corel1k", "caltech101", "reuters8", "esc10", "fsdd", "video-genres")
HARD_TO_COUNT = ("caltech101", "banking77", "stackoverflow", "sib200", "agnews")
# The method's design and constants were chosen on the others.
SET_ASIDE = ("openclipart", "cn-news", "esc10", "rvl-cdip5", "caltech101", "sib200")
LABELLED = tuple(
    dict.fromkeys((*TEXT_AND_IMAGE, *OTHERS, *HARD_TO_COUNT, "kinetics20", "rvl-cdip5"))
)
CHOSEN_ON = tuple(name for name in LABELLED if name not in SET_ASIDE)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    parser.add_argument(
        "--peer-python", type=Path, help="the interpreter of the peers' own environment"
    )
    return parser


def read_rows(corpus: Path) -> list[dict]:
    """Its manifest, with paths that hold from any folder."""
    rows = list(map(json.loads, (corpus / "objects.jsonl").read_bytes().splitlines()))
    for row in rows:
        for column in row.keys() & {"images", "audio", "video"}:
            row[column] = [str(corpus.absolute() / path) for path in row[column]]
    return rows


def read_labels(corpus: Path) -> dict[str, str]:
    with (corpus / "labels.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row["label"] for row in csv.DictReader(file) if row["label"]}


def read_sections(corpora: Path, site: str) -> dict[str, str]:
    """A documentation site's sections, by the path of each page."""
    table = (corpora / "sites" / f"{site}.tsv").read_text(encoding="utf-8")
    return dict(line.split("\t") for line in table.splitlines())
