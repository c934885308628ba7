"""Fetching and building, each in fresh processes with empty caches."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

from mediakin.encoders.onnx_model import OnnxModel
from mediakin.encoders.published import DIGESTS
from mediakin.errors import MediakinError
from tests.support.faults import damage_file
from tests.support.waiting import wait_until

NETWORK = OnnxModel("someone/tiny", "a" * 40, "bert:build")
WITH_TOKENIZER = replace(NETWORK, files=("tokenizer.json",))
SCRIPT = f"""
import logging, sys, numpy
from mediakin.encoders.onnx_model import OnnxModel
from mediakin.errors import MediakinError
logging.basicConfig(format="%(message)s")
logging.getLogger("mediakin").setLevel("INFO")
try:
    print({NETWORK!r}.open()(numpy.array([[1, 2]])).tolist())
except MediakinError as error:
    sys.exit(str(error))
"""


@pytest.fixture(scope="module")
def weights():
    """A BERT of no layers, with a vocabulary that takes several chunks to download."""
    random = np.random.default_rng(0)
    shapes = {
        "word_embeddings": (250_000, 24),
        "position_embeddings": (8, 24),
        "token_type_embeddings": (2, 24),
        "LayerNorm": (24,),
    }
    return save(
        {f"embeddings.{name}.weight": random.random(shape, "f4") for name, shape in shapes.items()}
    )


@pytest.fixture
def hub(weights):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            found = self.path == f"/someone/tiny/resolve/{NETWORK.revision}/model.safetensors"
            self.send_response(200 if found else 404)
            self.send_header("X-Repo-Commit", NETWORK.revision)
            self.send_header("ETag", hashlib.sha256(weights).hexdigest())
            self.send_header("Content-Length", str(len(weights) if found else 0))
            self.end_headers()
            return found

        def do_GET(self):
            if self.do_HEAD():
                server.downloads += 1
                self.wfile.write(server.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.downloads, server.content = 0, weights
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(hub, tmp_path):
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("HF_", "MEDIAKIN"))
    } | {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hub"),
        "MEDIAKIN_CACHE": str(tmp_path),
        "NO_PROXY": "127.0.0.1",
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda prelude="": subprocess.Popen(
        [sys.executable, "-c", prelude + SCRIPT], env=environment, **pipes
    )


@pytest.fixture
def models(tmp_path, monkeypatch):
    """Where MEDIAKIN_MODELS is to hold the weights."""
    monkeypatch.setenv("MEDIAKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MEDIAKIN_MODELS", str(tmp_path))
    (tmp_path / NETWORK.repository).mkdir(parents=True)
    return tmp_path / NETWORK.repository / "model.safetensors"


def test_processes_that_ask_at_once_share_one_download_which_logs_its_progress(hub, start):
    processes = [start() for _ in range(3)]
    outputs, logs = zip(*(process.communicate() for process in processes), strict=True)
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert len(set(outputs)) == hub.downloads == 1
    *earlier, last, preparing = "".join(logs).splitlines()
    assert earlier
    assert all(line.startswith("Downloading") for line in earlier)
    assert last == "Downloading someone/tiny/model.safetensors: 100% of 24.0 MB"
    assert preparing == "Preparing someone/tiny for its first use"


def test_with_no_network_one_line_says_what_to_do(hub, start):
    hub.shutdown()
    hub.server_close()
    (line,) = start().communicate()[1].splitlines()
    assert line.startswith("Cannot download someone/tiny")
    assert "hf download someone/tiny model.safetensors --revision aaaa" in line
    assert "MEDIAKIN_MODELS" in line


def test_a_build_killed_while_writing_is_finished_later_with_no_network(hub, start, tmp_path):
    stall = (
        "import onnx_ir, time; onnx_ir.save = lambda _, path, **__: [path.touch(), time.sleep(99)]"
    )
    with start(stall) as process:
        wait_until(lambda: list(tmp_path.glob("models/*/model.onnx")))
        process.kill()
    hub.shutdown()
    hub.server_close()
    output, log = start().communicate()
    assert output.startswith("[["), log
    assert len([path for path in (tmp_path / "models").iterdir() if path.is_dir()]) == 1


def test_a_folder_of_models_is_needed_only_for_the_build(models, weights):
    models.write_bytes(weights)
    NETWORK.folder()
    models.unlink()
    assert NETWORK.open()(np.array([[1, 2]])).shape == (1, 24)


def test_a_folder_that_lacks_the_model_says_how_to_fill_it(models):
    with pytest.raises(MediakinError, match=r"MEDIAKIN_MODELS lacks .*safetensors.*hf download"):
        NETWORK.open()


def test_damaged_weights_are_named(models, weights):
    models.write_bytes(weights[:5000])
    with pytest.raises(MediakinError, match=r"model\.safetensors is damaged"):
        NETWORK.open()


def test_another_models_weights_are_named(models):
    models.write_bytes(save({"other": np.zeros(3)}))
    with pytest.raises(MediakinError, match=r"model\.safetensors is damaged or another model"):
        NETWORK.open()


def digests(weights):
    contents = {"model.safetensors": weights, "tokenizer.json": b"{}"}
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def listing(weights):
    """A prelude that lists the model's digests."""
    listed = {NETWORK.repository: digests(weights)}
    return f"from mediakin.encoders.published import DIGESTS; DIGESTS.update({listed})"


def files_in(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).digest() for path in folder.iterdir()}


def empty(path):
    path.write_bytes(b"")


@pytest.fixture
def built(models, weights, monkeypatch):
    monkeypatch.setitem(DIGESTS, NETWORK.repository, digests(weights))
    models.write_bytes(weights)
    models.with_name("tokenizer.json").write_bytes(b"{}")
    return WITH_TOKENIZER.folder()


@pytest.mark.parametrize("damage", [damage_file, empty, os.remove])
@pytest.mark.parametrize("name", ["model.onnx", "weights.bin", "tokenizer.json"])
@pytest.mark.parametrize("has_checksums", [True, False])
def test_a_damaged_model_is_built_again(built, damage, name, has_checksums):
    clean = files_in(built)
    if not has_checksums:
        (built / "checksums.txt").unlink()
    damage(built / name)
    WITH_TOKENIZER.open()
    assert files_in(built) == clean


def test_a_model_from_before_checksums_needs_no_download_and_is_checked_from_then_on(
    built, models, caplog
):
    clean = files_in(built)
    (built / "checksums.txt").unlink()
    models.unlink()
    WITH_TOKENIZER.open()
    assert files_in(built) == clean
    damage_file(built / "weights.bin")
    with pytest.raises(MediakinError, match="MEDIAKIN_MODELS lacks"):
        WITH_TOKENIZER.open()
    assert f"{built} is damaged" in caplog.text


def test_a_model_from_before_checksums_works_where_nothing_can_be_written(built):
    (built / "checksums.txt").unlink()
    lock = built.with_name(f"{built.name}.lock")
    lock.unlink(missing_ok=True)
    lock.mkdir()  # this stops root too, as permissions would not
    assert WITH_TOKENIZER.open()(np.array([[1, 2]])).shape == (1, 24)


def test_damaged_weights_that_would_load_are_never_built(built, models):
    shutil.rmtree(built)
    damage_file(models)
    with pytest.raises(MediakinError, match=r"safetensors is damaged.*--force-download"):
        WITH_TOKENIZER.open()


def test_damaged_downloads_are_fetched_again(hub, start, weights, tmp_path):
    start(listing(weights)).communicate()
    (folder,) = (path.parent for path in tmp_path.glob("models/*/weights.bin"))
    clean = files_in(folder)
    damage_file(folder / "weights.bin")
    damage_file(*tmp_path.glob("hub/**/model.safetensors"))

    hub.content = weights[:-512] + bytes(512)
    assert "model.safetensors arrived damaged" in start(listing(weights)).communicate()[1]

    hub.content = weights
    output, log = start(listing(weights)).communicate()
    assert output.startswith("[["), log
    assert files_in(folder) == clean


def test_a_cache_that_cannot_be_written_is_named(models, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(MediakinError, match="set MEDIAKIN_CACHE"):
        NETWORK.open()
