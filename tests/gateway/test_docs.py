import re
from dataclasses import fields
from pathlib import Path

import msgspec

from mediakin.client import JobStatus
from mediakin_services.jobs.settings import ServiceSettings
from tests.support.collections import topic_rows, write_manifest

GUIDE = (Path(__file__).parents[2] / "docs" / "gateway.md").read_text(encoding="utf-8")


def test_the_routes_are_those_that_the_gateway_describes(gateway):
    described = [
        (f"{method.upper()} {path}", operation["description"])
        for path, operations in gateway.get("/openapi.json").json()["paths"].items()
        for method, operation in operations.items()
    ]
    assert re.findall(r"^\| `([A-Z]+ /.*?)` \| (.*) \|$", GUIDE, re.MULTILINE) == described


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `MEDIAKIN_(\w+)` \| (.*?) \|", GUIDE, re.MULTILINE))
    defaults = msgspec.structs.asdict(ServiceSettings())
    assert list(listed) == [name.upper() for name in defaults]
    for name, default in defaults.items():
        if type(default) is int:
            assert listed[name.upper()] == f"{default:,}"


def test_every_field_of_a_status_is_explained():
    assert [field.name for field in fields(JobStatus) if f"`{field.name}`" not in GUIDE] == []


def test_the_python_example_runs(gateway, tmp_path, monkeypatch):
    write_manifest(tmp_path / "photos" / "objects.jsonl", topic_rows(per_topic=3))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDIAKIN_TOKEN", gateway.token)
    (example,) = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    names = {}
    exec(example.replace("http://127.0.0.1:8000", gateway.url), names)
    assert len(names["result"].clusters) == 3
