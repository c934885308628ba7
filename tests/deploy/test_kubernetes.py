import re
import subprocess
from collections import Counter

import pytest
import redis
import requests
import yaml

from mediakin.client import Client
from mediakin.pipeline.plan import SERVICES
from mediakin.settings import UnitSettings
from mediakin_services.runtime.ledger import backlog_key
from tests.support.containers import ROOT, SECRETS, Containers, tool
from tests.support.services import free_port, listens, s3_server
from tests.support.waiting import wait_until

FOLDER = ROOT / "deploy" / "kubernetes"


@pytest.fixture(scope="module")
def manifests():
    """By kind, then by name."""
    text = subprocess.check_output([tool("kubectl", "kubernetes-client"), "kustomize", FOLDER])
    kinds = {}
    for manifest in yaml.safe_load_all(text):
        kinds.setdefault(manifest["kind"], {})[manifest["metadata"]["name"]] = manifest
    return kinds


def as_the_kubelet_would(deployment, manifests):
    """The container, its command and its variables."""
    template = deployment["spec"]["template"]
    [container] = template["spec"]["containers"]
    env = {}

    def expanded(text):
        return re.sub(r"\$\((\w+)\)", lambda found: env[found[1]], text)

    for source in container.get("envFrom", ()):
        if "configMapRef" in source:
            env |= manifests["ConfigMap"][source["configMapRef"]["name"]]["data"]
    for variable in container["env"]:
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": "mediakin", "key": key}}}:
                value = SECRETS[key]
            case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                value = template["metadata"]["labels"][path.split("'")[1]]
            case _:
                value = expanded(variable["value"])
        env[variable["name"]] = value
    return container, list(map(expanded, container["command"])), env


def test_every_service_is_listed():
    resources = yaml.safe_load((FOLDER / "kustomization.yaml").read_text())["resources"]

    assert {name for name in resources if "/" in name} == {f"workers/{name}" for name in SERVICES}


def test_each_worker_is_scaled_by_the_backlog_of_its_own_service(manifests):
    watched = {}
    for scaler in manifests["ScaledObject"].values():
        deployment = manifests["Deployment"][scaler["spec"]["scaleTargetRef"]["name"]]
        _, command, _ = as_the_kubelet_would(deployment, manifests)
        [trigger] = scaler["spec"]["triggers"]
        assert trigger["authenticationRef"]["name"] in manifests["TriggerAuthentication"]
        watched[command[2]] = trigger["metadata"]["listName"]

    assert watched == {service: backlog_key(service) for service in SERVICES}


def amount(quantity):
    """In cores or GiB."""
    number, unit = re.fullmatch(r"(\d+)(\D*)", str(quantity)).groups()
    return int(number) * {"": 1, "m": 0.001, "Mi": 1 / 1024, "Gi": 1}[unit]


def test_the_docs_state_what_the_idle_stack_requests_and_the_limit_that_it_has(manifests):
    total, limits = Counter(), set()
    for name, deployment in manifests["Deployment"].items():
        resources = as_the_kubelet_would(deployment, manifests)[0]["resources"]
        pods = deployment["spec"].get("replicas", 1)
        if scaler := manifests["ScaledObject"].get(name):
            pods = scaler["spec"]["minReplicaCount"]
            limits.add(amount(resources["limits"]["memory"]))
        assert "ephemeral-storage" in resources["requests"] or name == "redis"
        total.update({kind: pods * amount(it) for kind, it in resources["requests"].items()})

    row = "| {cpu:.1f} | {memory:.1f} GiB | {ephemeral-storage:.0f} GiB |".format_map(total)
    manual = (ROOT / "docs/deployment.md").read_text()
    assert row in manual
    stated = re.findall(r"^\| (?:separator|crawler), .* \| (\d+) GiB \|$", manual, re.MULTILINE)
    assert limits == set(map(int, stated))
    benchmarks = (ROOT / "docs/benchmarks.md").read_text()
    peaks = re.search(r"\| Peak MB, of all processes \|(.*)\|", benchmarks)[1].replace(",", "")
    assert min(limits) * 1024 > 10 * max(map(int, peaks.split("|")))


def test_a_pod_that_is_scaled_down_has_time_to_finish_any_unit(manifests):
    for name in manifests["ScaledObject"]:
        deployment = manifests["Deployment"][name]
        drain = float(as_the_kubelet_would(deployment, manifests)[2]["MEDIAKIN_DRAIN_SECONDS"])
        grace = deployment["spec"]["template"]["spec"]["terminationGracePeriodSeconds"]

        assert UnitSettings().unit_timeout_seconds <= drain < grace


def test_the_deployments_run_a_job_on_s3_and_pass_their_probes(manifests, tmp_path):
    with s3_server(tmp_path) as aws, Containers(tmp_path) as containers:
        probes = {}
        for name, deployment in manifests["Deployment"].items():
            container, command, env = as_the_kubelet_would(deployment, manifests)
            probes[name] = containers.start(name, command, env, aws), container["readinessProbe"]
        gateway, port = manifests["Deployment"]["gateway"], free_port()
        assert gateway["spec"]["replicas"] == 2
        _, command, env = as_the_kubelet_would(gateway, manifests)
        containers.start("second", [word.replace("8000", str(port)) for word in command], env, aws)
        containers.assert_a_job_finds_the_topics(by_upload=True)
        wait_until(lambda: listens(port))
        [job] = Client(f"http://127.0.0.1:{port}", SECRETS["MEDIAKIN_TOKEN"]).jobs()
        assert job.state == "succeeded"

        for name in ("redis", "worker-image"):
            passes, probe = probes[name]
            wait_until(lambda: passes(probe["exec"]["command"]))  # noqa: B023
        ready = containers.url(8000) + probes["gateway"][1]["httpGet"]["path"]
        assert requests.get(ready, timeout=60).ok
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url(f"redis://127.0.0.1:{containers.ports['6379']}").ping()
    assert not (tmp_path / "store").exists()
