"""A real Prometheus scrapes the services, and answers the dashboard's queries. It needs
`prometheus` on PATH, and runs only when it is named: see docs/deployment.md.
"""

from contextlib import contextmanager

import requests
import yaml

from tests.support.collections import topic_rows, write_manifest
from tests.support.containers import PANELS, ROOT
from tests.support.services import Process, Services, free_port, listens
from tests.support.waiting import wait_until


@contextmanager
def prometheus(gateway, folder):
    """Gives a function from a query to its series. Only the target and the token's path change."""
    configuration = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    [scraping] = configuration["scrape_configs"]
    scraping["static_configs"][0]["targets"] = [f"127.0.0.1:{gateway.port}"]
    scraping["authorization"]["credentials_file"] = str(folder / "token")
    (folder / "token").write_text(gateway.token)
    (folder / "prometheus.yml").write_text(yaml.safe_dump(configuration))
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    def ask(query):
        reply = requests.get(f"{url}/api/v1/query", {"query": query}, timeout=60)
        reply.raise_for_status()
        return [(it["metric"], float(it["value"][1])) for it in reply.json()["data"]["result"]]

    options = [f"--config.file={folder / 'prometheus.yml'}", f"--storage.tsdb.path={folder / 'db'}"]
    with Process(
        ["prometheus", *options, f"--web.listen-address=127.0.0.1:{port}"], folder / "log"
    ):
        wait_until(lambda: listens(port) and requests.get(f"{url}/-/ready", timeout=60).ok)
        yield ask


def test_every_query_of_the_dashboard_returns_data(tmp_path):
    manifest = write_manifest(tmp_path / "in/objects.jsonl", topic_rows(tmp_path / "in", 6))
    queries = {panel["title"]: panel["targets"][0]["expr"] for panel in PANELS}
    with Services(tmp_path) as services, prometheus(services.gateway, tmp_path) as ask:

        def wait_for_more_than_zero(title):
            wait_until(lambda: any(value > 0 for _, value in ask(queries[title])), 60)

        wait_until(lambda: ask("up == 1"))
        services.faults.hold("receipts/image.encode")
        job_id = services.submit(manifest, k=3)
        wait_for_more_than_zero("Units waiting")
        with services.worker("all"):
            child = services.faults.next_held()
            wait_for_more_than_zero("Units running")
            child.kill()  # for the panel of units that went wrong
            services.faults.clear()
            services.result(job_id)
            stages = {(it.service, it.stage) for it in services.status(job_id).stages if it.total}
            for title in queries.keys() - {"Units waiting", "Units running"}:
                wait_for_more_than_zero(title)

            # Most stages have had a single unit, which shows only if their series began at zero.
            times = queries["Time per unit, 95th percentile"]
            wait_until(lambda: {(it["service"], it["stage"]) for it, _ in ask(times)} == stages, 60)
            for title, query in queries.items():
                print(f"{len(ask(query)):3} series: {title}")
