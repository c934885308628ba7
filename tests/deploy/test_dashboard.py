import json
import re

import yaml

from mediakin.pipeline.plan import LIST
from mediakin.pipeline.scheduler import TaskEnd
from mediakin.pipeline.units import Receipt
from mediakin_services.jobs.backend import ServiceLoad
from mediakin_services.jobs.metrics import Metrics
from tests.support.containers import ROOT

GRAFANA = ROOT / "deploy" / "grafana"


def test_the_dashboard_asks_the_provisioned_source_for_metrics_that_exist():
    metrics = Metrics()
    metrics.task_ended(LIST, TaskEnd("done", Receipt(1)))
    text = metrics.render([ServiceLoad("text", 1, 0, 0)]).decode()
    served = set(re.findall(r"^mediakin_\w+", text, re.M))
    sources = yaml.safe_load((GRAFANA / "provisioning/datasources/prometheus.yml").read_text())
    panels = json.loads((GRAFANA / "dashboards/mediakin.json").read_text())["panels"]

    assert panels
    for panel in panels:
        assert panel["datasource"]["uid"] == sources["datasources"][0]["uid"]
        assert re.search(r"mediakin_\w+", panel["targets"][0]["expr"])[0] in served
