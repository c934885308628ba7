import inspect
import re
from importlib.metadata import entry_points

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from mediakin.pipeline.plan import SERVICES
from mediakin_services.jobs.backend import ServiceLoad
from mediakin_services.jobs.metrics import Metrics
from tests.support.containers import GRAFANA, PANELS


def series_at_the_start(metric):
    """The labels of each."""
    text = Metrics().render(ServiceLoad(name, 1, 0, 0) for name in SERVICES).decode()
    samples = [it for family in text_string_to_metric_families(text) for it in family.samples]
    return [sample.labels for sample in samples if sample.name == metric]


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_a_panel_asks_the_provisioned_source_for_metrics_and_labels_that_exist(panel):
    sources = yaml.safe_load((GRAFANA / "provisioning/datasources/prometheus.yml").read_text())
    [target] = panel["targets"]
    [metric] = re.findall(r"mediakin_\w+", target["expr"])
    grouped = set(re.search(r"by \((.*?)\)", target["expr"])[1].split(", "))
    series = series_at_the_start(metric)

    assert panel["datasource"]["uid"] == sources["datasources"][0]["uid"]
    assert series
    assert all(grouped <= labels.keys() for labels in series)
    assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) == grouped - {"le"}
    for label, value in re.findall(r'(\w+)!?="(.*?)"', target["expr"]):
        assert value in {labels[label] for labels in series}


def stages_of(module):
    """The functions of a task that it defines, and those that it offers from the library."""
    own = [
        name
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__
        and list(inspect.signature(function).parameters) == ["task"]
        and not name.startswith("_")
    ]
    return [*own, *getattr(module, "__all__", ())]


def test_every_stage_has_its_histogram_before_a_unit_has_ended():
    services = entry_points(group="mediakin.services")
    stages = {(service.name, name) for service in services for name in stages_of(service.load())}

    series = series_at_the_start("mediakin_stage_seconds_count")
    assert {(labels["service"], labels["stage"]) for labels in series} == stages
