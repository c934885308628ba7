"""A command loads, and so downloads, only the models that its media need."""

import os
from pathlib import Path

import pytest

from mediakin.encoders.checksums import CHECKSUMS_FILE
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.media import image_bytes, knocks, scene, sound_bytes

# Runs in every process. Loading or building a model begins with a look at its checksums.
WATCHER = """
import sys

def note(event, arguments):
    if event == "open" and str(arguments[0]).endswith({checksums!r}):
        with open({log!r}, "a", encoding="utf-8") as log:
            print(arguments[0], file=log)

sys.addaudithook(note)
"""


@pytest.fixture
def models_of(tmp_path):
    """Runs a command, and gives the name of each built model that it asked for."""
    log = tmp_path / "models.txt"
    watcher = WATCHER.format(checksums=CHECKSUMS_FILE, log=str(log))
    (tmp_path / "sitecustomize.py").write_text(watcher, encoding="utf-8")
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))

    def run(*arguments):
        log.write_text("")
        done = mediakin_command(*arguments, env={"PYTHONPATH": paths})
        assert done.returncode == 0, done.stderr
        folders = {Path(it).parent.name for it in log.read_text(encoding="utf-8").splitlines()}
        return [folder.rpartition("-")[0] for folder in sorted(folders)]

    return run


def running(source, out):
    return "run", source, "--out", out, "--workers", "1", "--no-cache"


def test_texts_and_a_search_of_them_need_only_the_text_model(models_of, tmp_path):
    source = write_manifest(tmp_path / "texts.jsonl", topic_rows(per_topic=3))
    assert models_of(*running(source, tmp_path / "out")) == ["all-MiniLM-L6-v2"]
    assert models_of("search", tmp_path / "out", "--text", "bread") == ["all-MiniLM-L6-v2"]


@pytest.mark.parametrize(
    ("suffix", "content", "model"),
    [
        # Once: its half that reads text is another built model.
        ("png", lambda seed: image_bytes(scene(seed)), "siglip-base-patch16-224"),
        ("wav", lambda seed: sound_bytes(knocks(seed)), "whisper-tiny"),
    ],
    ids=["pictures", "sounds without speech"],
)
def test_other_media_need_only_their_encoder(models_of, tmp_path, suffix, content, model):
    (folder := tmp_path / "files").mkdir()
    for seed in range(4):
        (folder / f"{seed}.{suffix}").write_bytes(content(seed))
    assert models_of(*running(folder, tmp_path / "out")) == [model]
