import json
import os
import subprocess
import tomllib
from dataclasses import fields

import pytest
import requests
import yaml

from mediakin.medium import MEDIA
from mediakin.pipeline.plan import SERVICES
from mediakin.protocol import Limits
from tests.support.containers import ROOT, SECRETS, Containers, tool
from tests.support.services import free_port
from tests.support.waiting import wait_until

WRITTEN = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def compose_config(secrets, *files):
    command = [tool("docker-compose", "docker-compose"), "--env-file", os.devnull]
    command += [f"--file={name}" for name in ("docker-compose.yml", *files)]
    command += ["--profile", "monitoring", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=secrets, capture_output=True, text=True)


def test_every_service_has_a_worker_that_can_be_scaled():
    workers = {name: it for name, it in WRITTEN.items() if "worker" in it.get("command", ())}

    assert {name: it["command"][2] for name, it in workers.items()} == {s: s for s in SERVICES}
    assert not any({"ports", "container_name"} & worker.keys() for worker in workers.values())


def test_only_what_has_a_login_is_published_and_only_on_loopback():
    published = {name: it["ports"] for name, it in WRITTEN.items() if "ports" in it}

    assert published.keys() == {"gateway", "flower", "grafana"}
    assert all(port.startswith("127.0.0.1:") for ports in published.values() for port in ports)


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    config = compose_config(SECRETS | {secret: ""})

    assert config.returncode
    assert secret in config.stderr


def test_a_limit_that_the_operator_sets_reaches_the_gateway():
    limits = {f"MEDIAKIN_{field.name.upper()}": "7" for field in fields(Limits)}
    services = json.loads(compose_config(SECRETS | limits).stdout)["services"]

    assert limits.items() <= services["gateway"]["environment"].items()


def test_buckets_and_their_keys_reach_the_services_that_read_them():
    keys = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key", "AWS_REGION": "eu-west-1"}
    config = compose_config(SECRETS | keys | {"MEDIAKIN_INPUT_BUCKETS": "s3://shop"})
    services = json.loads(config.stdout)["services"]

    assert services["gateway"]["environment"]["MEDIAKIN_INPUT_BUCKETS"] == "s3://shop"
    for name in ("gateway", *SERVICES):
        assert keys.items() <= services[name]["environment"].items()
        assert services[name]["environment"].get("AWS_ENDPOINT_URL") is None  # and not empty


def test_the_proxy_the_token_and_the_models_reach_the_services_that_download(tmp_path):
    passed = dict.fromkeys(("HTTP_PROXY", "https_proxy"), "http://127.0.0.1:3128")
    passed |= {"NO_PROXY": "example.org"}
    given = SECRETS | passed | {"HF_TOKEN": "token", "MEDIAKIN_MODELS": str(tmp_path)}
    given |= {"MEDIAKIN_TRUST_PROXY": "true"}
    services = json.loads(compose_config(given).stdout)["services"]
    plain = json.loads(compose_config(SECRETS).stdout)["services"]

    assert services["gateway"]["build"]["args"] == passed
    assert services["crawler"]["environment"]["MEDIAKIN_TRUST_PROXY"] == "true"
    for name in ("gateway", *SERVICES):
        env = services[name]["environment"]
        assert (passed | {"HF_TOKEN": "token"}).items() <= env.items()
        [models] = [it for it in services[name]["volumes"] if it["source"] == str(tmp_path)]
        assert (models["target"], models["read_only"]) == (env["MEDIAKIN_MODELS"], True)
        assert not plain[name]["environment"]["MEDIAKIN_MODELS"]


def test_the_gpu_override_gives_the_encoders_a_device_and_an_image_with_pytorch():
    services = json.loads(compose_config(SECRETS, "deploy/compose.gpu.yml").stdout)["services"]
    on_gpu = {name: it for name, it in services.items() if "deploy" in it}
    [built] = [it for it in on_gpu.values() if "build" in it]
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]

    assert on_gpu.keys() == set(MEDIA)
    assert {"torch"} <= set(built["build"]["args"]["EXTRAS"].split(",")) <= extras.keys()
    assert built["build"]["context"] == services["gateway"]["build"]["context"]
    for name, worker in on_gpu.items():
        assert worker["image"] == built["image"] != services["gateway"]["image"]
        assert worker["command"][2] == name
        assert worker["environment"]["MEDIAKIN_DEVICE"] == "cuda"
        assert worker["environment"]["MEDIAKIN_BROKER_URL"]


def test_the_services_run_a_job_and_pass_their_health_checks(tmp_path):
    # Nothing listens there, and a health check must not go through it.
    config = compose_config(SECRETS | {"HTTP_PROXY": f"http://127.0.0.1:{free_port()}"})
    assert config.returncode == 0, config.stderr
    services = json.loads(config.stdout.replace("$$", "$"))["services"]
    checks = {}
    with Containers(tmp_path) as containers:
        for name in ("redis", "gateway", "flower", *SERVICES):
            env = {key: it for key, it in services[name]["environment"].items() if it is not None}
            passes = containers.start(name, services[name]["command"], env)
            kind, *check = services[name]["healthcheck"]["test"]
            checks[name] = passes, (check if kind == "CMD" else ["sh", "-c", *check])
        containers.assert_a_job_finds_the_topics(by_upload=False)

        for name in ("redis", "gateway", "flower", "image"):
            passes, check = checks[name]
            wait_until(lambda: passes(check))  # noqa: B023
        tasks = f"{containers.url(5555)}/api/tasks"
        assert requests.get(tasks, timeout=60).status_code == 401
        assert requests.get(tasks, auth=("mediakin", SECRETS["FLOWER_PASSWORD"]), timeout=60).ok
