"""Two gateways and three workers on SeaweedFS: an outage, a slow link, and edits at once.

Needs Redis and SeaweedFS's `weed`. Everything listens on loopback.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import botocore.session
import numpy as np
from botocore.exceptions import BotoCoreError, ClientError
from PIL import Image

from benchmarks.services import await_workers, verdict
from mediakin.protocol import JobStatus
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.gateway import Gateway
from tests.support.link import Link
from tests.support.services import Process, Services, assert_same_clusters, free_port, listens
from tests.support.waiting import wait_until

OUTAGE_SECONDS = 60
LINK_BYTES_A_SECOND = 10_000_000 // 8
LARGE_SIDE = 5200  # of a bitmap of 81 MB
EDITS = 60
BUCKET, KEY, SECRET = "mediakin", "benchmark", "benchmark-secret"


class SeaweedFS(Process):
    def __init__(self, weed: Path, folder: Path) -> None:
        (folder / "data").mkdir(parents=True)
        keys = [{"accessKey": KEY, "secretKey": SECRET}]
        user = {"name": KEY, "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "users.json").write_text(json.dumps({"identities": [user]}))
        ports = {
            f"{part}.port{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("", ".grpc")
        }
        options = ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "dir": folder / "data",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
            "s3": "true",
            "s3.config": folder / "users.json",
            "s3.port.iceberg": 0,
            "s3.localSocket": folder / "s3.sock",
            "filer.localSocket": folder / "filer.sock",
        }
        flags = [f"-{name}={value}" for name, value in options.items()]
        super().__init__([weed, "server", *flags], folder / "weed.log", {"TMPDIR": str(folder)})
        self.port = ports["s3.port"]
        self.url = f"http://127.0.0.1:{self.port}"

    def make_bucket(self) -> None:
        wait_until(lambda: listens(self.port))
        client = botocore.session.Session().create_client("s3", endpoint_url=self.url)

        def made() -> object:
            with suppress(BotoCoreError, ClientError):
                return client.create_bucket(Bucket=BUCKET)
            return None

        wait_until(made)


def same_as_local(services: Services, status: JobStatus, manifest: Path) -> bool:
    local = services.folder / f"local-{status.id}"
    run = mediakin_command("run", manifest, "--out", local, "-k", 3, "--preset", "fast")
    assert run.returncode == 0, run.stderr
    assert_same_clusters(services.result(status.id), local)
    return verdict("attempts for the local run's result", status.attempt, status.attempt == 1, "1")


def outage(services: Services, gateways: list[Gateway], server: SeaweedFS, manifest: Path) -> bool:
    """The server is killed while a unit is about to write, and started again."""
    services.faults.hold("receipts/image.encode")
    job_id = services.submit(manifest, k=3, preset="fast", cache=False)
    services.faults.next_held(seconds=600)
    server.kill()
    services.faults.clear()
    answers, end = [], time.monotonic() + OUTAGE_SECONDS
    while time.monotonic() < end:
        answers += [gateway.get(f"/api/jobs/{job_id}") for gateway in gateways]
        time.sleep(1)
    server.start()
    status = gateways[1].client.wait(job_id)
    print(f"The job succeeded {time.monotonic() - end:.0f} s after an outage of {OUTAGE_SECONDS} s")
    metrics = [line for it in gateways for line in it.get("/metrics").text.splitlines()]
    others = sum(
        float(line.split()[-1])
        for line in metrics
        if line.startswith("mediakin_units_total") and 'outcome="done"' not in line
    )
    slowest = max(answer.elapsed.total_seconds() for answer in answers)
    is_prompt = slowest < 5 and {answer.status_code for answer in answers} == {503}
    return all(
        [
            verdict(f"seconds for the slowest of {len(answers)} 503s", slowest, is_prompt, "< 5"),
            verdict("units that ended other than done", others, not others, "none"),
            same_as_local(services, status, manifest),
        ]
    )


def slow_link(services: Services, link: Link, folder: Path) -> bool:
    rows = topic_rows(folder, per_topic=6)
    noise = np.random.default_rng(0).integers(0, 256, (LARGE_SIDE, LARGE_SIDE, 3), np.uint8)
    Image.fromarray(noise).save(large := folder / "0-large.bmp")
    rows[0]["images"] = [large.name]
    manifest = write_manifest(folder / "objects.jsonl", rows)
    link.bytes_a_second, started = LINK_BYTES_A_SECOND, time.monotonic()
    job_id = services.submit(manifest, k=3, preset="fast", cache=False)
    uploaded = time.monotonic() - started
    status = services.gateway.client.wait(job_id)
    link.mend()
    print(
        f"At 10 Mbit/s, {large.stat().st_size / 1e6:.0f} MB were stored in {uploaded:.0f} s, "
        f"and their job succeeded after {time.monotonic() - started:.0f} s"
    )
    return same_as_local(services, status, manifest)


def edits(services: Services, gateways: list[Gateway], manifest: Path) -> bool:
    client = gateways[0].client
    job_id = client.wait(services.submit(manifest, k=3, preset="fast")).id

    def edit(number: int) -> None:
        gateway = gateways[number % 2]
        if number < 3:
            renaming = {"kind": "rename", "cluster": number, "name": f"Mine {number}"}
            gateway.post(f"/api/jobs/{job_id}/edits", json=renaming).raise_for_status()
        else:
            gateway.client.classification(job_id).update_labels({f"object {number}": "x"})

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(edit, range(EDITS)))
    result = client.download(job_id, services.folder / "edited")
    names = [cluster.name for cluster in result.clusters if cluster.name.startswith("Mine")]
    kept = len(result.classification.labels) + len(names)
    print(f"{EDITS} edits through both gateways, six at a time")
    return verdict("edits kept", kept, kept == len(result.history) == EDITS, "each once")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weed", type=Path, help="SeaweedFS's program")
    weed = parser.parse_args().weed.resolve()
    os.environ.pop("AWS_PROFILE", None)
    os.environ.update(AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET, AWS_REGION="us-east-1")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(SeaweedFS(weed, folder / "seaweedfs"))
        server.make_bucket()
        link = stack.enter_context(Link(server.url))
        env = {
            "AWS_ENDPOINT_URL": link.url,
            "AWS_ALLOW_HTTP": "true",
            "MEDIAKIN_STORE": f"s3://{BUCKET}/store",
            "MEDIAKIN_LEASE_SECONDS": "",
        }
        services = stack.enter_context(Services(folder, env))
        second = stack.enter_context(Gateway(folder / "second", services.gateway.env))
        gateways = [services.gateway, second]
        for _ in range(3):
            stack.enter_context(services.worker("all"))
        await_workers(services, "image", 3)
        rows = topic_rows(folder / "small", per_topic=6)
        manifest = write_manifest(folder / "small" / "objects.jsonl", rows)
        met = [
            outage(services, gateways, server, manifest),
            edits(services, gateways, manifest),
            slow_link(services, link, folder / "large"),
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
