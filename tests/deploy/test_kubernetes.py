import re
import subprocess

import pytest
import redis
import requests
import yaml

from mediakin.pipeline.plan import SERVICES
from mediakin_services.runtime.ledger import backlog_key
from tests.support.containers import ROOT, SECRETS, Containers, tool
from tests.support.services import s3_server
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


def test_the_deployments_run_a_job_on_s3_and_pass_their_probes(manifests, tmp_path):
    with s3_server(tmp_path) as aws, Containers(tmp_path) as containers:
        probes = {}
        for name, deployment in manifests["Deployment"].items():
            container, command, env = as_the_kubelet_would(deployment, manifests)
            probes[name] = containers.start(name, command, env, aws), container["readinessProbe"]
        containers.assert_a_job_finds_the_topics(by_upload=True)

        for name in ("redis", "worker-image"):
            passes, probe = probes[name]
            wait_until(lambda: passes(probe["exec"]["command"]))  # noqa: B023
        ready = containers.url(8000) + probes["gateway"][1]["httpGet"]["path"]
        assert requests.get(ready, timeout=60).ok
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url(f"redis://127.0.0.1:{containers.ports['6379']}").ping()
    assert not (tmp_path / "store").exists()
