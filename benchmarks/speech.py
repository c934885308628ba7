"""Accuracy and CPU time of transcription on one thread, beside faster-whisper."""

import csv
import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.corpora import argument_parser, read_rows
from mediakin.media.recording import open_recording
from mediakin.media.sound import RATE, read_samples
from mediakin_services.audio_clusterer import whisper
from mediakin_services.audio_clusterer.transcribing import transcribe

PEER = Path(__file__).parent / "peers" / "transcripts.py"


def drinks_named(rows, texts):
    held = [row["label"] in " ".join(words(text)) for row, text in zip(rows, texts, strict=True)]
    return f"{np.mean(held):.1%} hold the drink's name"


def word_errors(rows, texts):
    truths = [words(row["transcript"]) for row in rows]
    errors = sum(map(edit_distance, truths, map(words, texts)))
    return f"{errors / sum(map(len, truths)):.1%} word errors"


def invented(_, texts):
    return f"{sum(bool(text.strip()) for text in texts)} with words"


SCORES = {"barista": drinks_named, "spoken-news": word_errors, "esc10": invented}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", default=list(SCORES), choices=SCORES)
    parser.add_argument("--most", type=int, help="recordings of each corpus")
    parser.add_argument("--peer-model", default="base", help="a name or a folder")
    arguments = parser.parse_args()
    whisper.load(whisper.BASE)
    print("| Corpus | Engine | Accuracy | Times real time |\n|---|---|---|---|")
    for name in arguments.only:
        rows, paths = recordings(arguments.corpora / name, arguments.most)
        length, *own = transcribe_all(paths)
        runs = {"mediakin": own}
        if arguments.peer_python:
            command = [arguments.peer_python, PEER, arguments.peer_model, *paths]
            env = os.environ | {"OMP_NUM_THREADS": "1"}
            runs["faster-whisper"] = json.loads(subprocess.check_output(command, env=env))
        for engine, (seconds, texts) in runs.items():
            print(f"| {name} | {engine} | {SCORES[name](rows, texts)} | {length / seconds:.0f} |")


def recordings(corpus, most):
    with (corpus / "labels.csv").open(encoding="utf-8", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    objects = read_rows(corpus)[:most]
    return [rows[it["id"]] for it in objects], [Path(it["audio"][0]) for it in objects]


@threadpool_limits.wrap(limits=1)
def transcribe_all(paths):
    """The seconds of sound, the CPU seconds with decoding, and the transcripts."""
    length, texts, started = 0, [], time.process_time()
    for path in paths:
        with path.open("rb") as file, open_recording(file) as recording:
            samples = read_samples(recording, 0, 3600)
        length += len(samples) / RATE
        texts.append(" ".join(segment.text for segment in transcribe(samples, whisper.BASE)))
    return length, time.process_time() - started, texts


def words(text):
    return re.findall(r"\w+", text.lower().replace("'", ""))


def edit_distance(ours, theirs):
    row = list(range(len(theirs) + 1))
    for word in ours:
        above, row = row, [row[0] + 1]
        for at, other in enumerate(theirs):
            row.append(min(above[at] + (word != other), above[at + 1] + 1, row[at] + 1))
    return row[-1]


if __name__ == "__main__":
    main()
