"""Builds the image without a container engine, and puts a job through it. It needs root, buildah
and debootstrap, and runs only when it is named: see docs/deployment.md.
"""

import json
import os
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from mediakin.client import Client
from tests.support.collections import topic_rows, write_manifest
from tests.support.containers import ROOT, SECRETS, assert_topics_are_found
from tests.support.services import Process, Redis, free_port, listens, wait_for_end
from tests.support.waiting import wait_until

pytestmark = pytest.mark.timeout(3600)

DOCKERFILE = ROOT / "deploy" / "Dockerfile"
USER = 10001
# Debian 12 has Python 3.11.
RELEASE, PACKAGES = "bookworm", "python3-venv,python-is-python3,ca-certificates"
# How this machine reaches packages and models.
NETWORK_SETTINGS = re.compile(
    r"(?i)(https?|no)_proxy|PIP_(INDEX_URL|TRUSTED_HOST|DEFAULT_TIMEOUT)"
    r"|HF_(ENDPOINT|TOKEN|HUB_(\w+_TIMEOUT|DISABLE_XET))"
)
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
NOTICE = [
    "The harbour office is closed on Monday",
    "Ferry tickets are sold at the kiosk",
    "Passengers must arrive before noon",
    "Bicycles travel free on every crossing",
    "Dogs must stay on the upper deck",
    "Please keep your ticket until you land",
]


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    """The command, with a storage of its own. The vfs driver copies each layer whole."""
    folder = tmp_path_factory.mktemp("layers")
    storage = ["--root", folder / "root", "--runroot", folder / "run", "--storage-driver", "vfs"]
    yield ["buildah", *storage]
    shutil.rmtree(folder)


def output(*command):
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture(scope="module")
def base(buildah):
    """Debian with Python, under the name of the Dockerfile's base, so that nothing is pulled."""
    [name] = set(re.findall(r"^FROM (\S+)", DOCKERFILE.read_text(), re.M))
    empty = output(*buildah, "from", "scratch")
    root = output(*buildah, "mount", empty)
    mirror = os.environ.get("DEBIAN_MIRROR", "").split()
    options = ["--variant=minbase", f"--include={PACKAGES}", RELEASE, root, *mirror]
    output("debootstrap", *options)
    shutil.rmtree(f"{root}/var/cache/apt/archives")
    shutil.copy(ssl.get_default_verify_paths().cafile or CERTIFICATES, root + CERTIFICATES)
    env = [f"{name}={CERTIFICATES}" for name in ("PIP_CERT", "SSL_CERT_FILE")]
    env += ["PATH=/usr/sbin:/usr/bin", "LANG=C.UTF-8"]
    env += filter(NETWORK_SETTINGS.fullmatch, os.environ)  # a name alone takes this one's value
    output(*buildah, "config", *(f"--env={it}" for it in env), empty)
    output(*buildah, "commit", "--rm", empty, f"docker.io/library/{name}")


@pytest.fixture(scope="module")
def container(buildah, base):
    options = ["--isolation", "chroot", "--pull-never", "--file", DOCKERFILE, "--tag", "mediakin"]
    subprocess.run([*buildah, "bud", *options, ROOT], check=True)
    return output(*buildah, "from", "--pull-never", "mediakin")


@contextmanager
def running(command, log):
    with Process(command, log) as process:
        try:
            yield process
        finally:
            print(process.output())
            family = psutil.Process(process.process.pid).children(recursive=True)
            for member in family:
                member.terminate()
            wait_for_end(family)


def notice():
    """Black words on white, in no named font."""
    lines = (f'<text x="30" y="{80 + 70 * n}">{line}</text>' for n, line in enumerate(NOTICE))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="800" height="520" font-size="32">'
        f'<rect width="800" height="520" fill="white"/>{"".join(lines)}</svg>'
    )


def test_a_gateway_and_a_worker_from_the_image_run_jobs_as_its_user(buildah, container, tmp_path):
    inputs, port, redis = tmp_path / "inputs", free_port(), Redis(tmp_path)
    rows = topic_rows(inputs, per_topic=6)
    write_manifest(inputs / "objects.jsonl", rows)
    env = [f"MEDIAKIN_BROKER_URL={redis.url}", f"MEDIAKIN_TOKEN={SECRETS['MEDIAKIN_TOKEN']}"]
    inside = [*buildah, "run", "--isolation", "chroot", "--cap-drop", "ALL"]
    inside += [*(f"--env={it}" for it in env), container, "--"]
    image = json.loads(output(*buildah, "inspect", container))["OCIv1"]["config"]
    local = {"0.0.0.0": "127.0.0.1", "8000": port}
    commands = {
        "gateway": [local.get(word, word) for word in image["Cmd"]],
        "worker": ["mediakin", "worker", "all", "--workers", 1],
    }
    with redis, ExitStack() as stack:
        for name, command in commands.items():
            stack.enter_context(running([*inside, *command], tmp_path / f"{name}.log"))
        wait_until(lambda: listens(port))
        client = Client(f"http://127.0.0.1:{port}", SECRETS["MEDIAKIN_TOKEN"])
        job_id = client.wait(client.submit(inputs, k=3).id).id
        client.download(job_id, tmp_path / "result")
        assert_topics_are_found(rows, tmp_path / "result")

        # Its words can be found only if they were drawn, and then read from the picture.
        (tmp_path / "drawing.svg").write_text(notice())
        job_id = client.wait(client.submit(tmp_path / "drawing.svg", add_to=job_id).id).id
        [hit] = client.searcher(job_id).search(text="ferry tickets", n=1)
        assert NOTICE[1] in hit.excerpt

        output(*inside, "python", "-m", "mediakin_services.runtime.health")
        services = [it for it in psutil.Process().children(True) if it.name() == "mediakin"]
        assert [process.uids().effective for process in services] == [USER, USER]
