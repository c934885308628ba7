from contextlib import ExitStack

import mediakin
from mediakin_services.crawler.politeness import CONNECTIONS_WITHOUT_DELAY
from tests.support.collections import read_rows, topic_rows
from tests.support.media import image_bytes, scene
from tests.support.services import Services, assert_same_clusters, s3_server
from tests.support.site import SessionSite, Site, page


def test_workers_on_s3_crawl_as_a_local_run_does_and_keep_a_hosts_limit(tmp_path):
    with ExitStack() as stack:
        site = stack.enter_context(SessionSite(latency=0.02))
        pictures = stack.enter_context(Site({"*": lambda path: image_bytes(scene(int(path[1:])))}))
        elsewhere = pictures.host.replace("127.0.0.1", "localhost")
        for number, row in enumerate(topic_rows(per_topic=8)):
            picture = f'<img src="http://{elsewhere}/{number}">'
            site.routes[f"/{number}"] = page(row["text"], picture)
        site.routes["/"] = page("home", links=list(site.routes))

        aws = stack.enter_context(s3_server(tmp_path))
        hosts = f"{site.host},{elsewhere}"
        env = {**aws, "MEDIAKIN_STORE": "s3://mediakin/jobs", "MEDIAKIN_PRIVATE_HOSTS": hosts}
        services = stack.enter_context(Services(tmp_path, env))
        stack.enter_context(services.worker("all", processes=2))
        served = services.result(services.submit(site.url, k=3, delay=0))
        assert sorted(site.paths) == sorted(["/", *site.routes])
        assert site.most_at_once <= CONNECTIONS_WITHOUT_DELAY
        mediakin.run(site.url, tmp_path / "local", k=3, delay=0, allow_hosts=[elsewhere])
    assert len(read_rows(served / "assignments.csv")) == 25
    assert_same_clusters(served, tmp_path / "local")
