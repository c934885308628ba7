"""Run a job on the local executor only until its crawl is over, for benchmarks.crawl to time.

usage: python -m benchmarks.fetch OPTIONS_AS_JSON URL...
"""

import json
import sys
import tempfile
from contextlib import suppress

from mediakin.cores import core_count
from mediakin.options import checked_options
from mediakin.pipeline.executor import execute
from mediakin.pipeline.job import Job
from mediakin.pipeline.local import local_spec
from mediakin.pipeline.plan import GATHER, StageProgress
from mediakin.storage.store import Store


class CrawlOverError(Exception):
    pass


def stop_after_crawl(stages: list[StageProgress]) -> None:
    if stages[-1].stage == GATHER.stage:
        raise CrawlOverError


if __name__ == "__main__":
    spec = local_spec(sys.argv[2:], checked_options(json.loads(sys.argv[1])), ())
    with tempfile.TemporaryDirectory() as scratch, suppress(CrawlOverError):
        execute(Job.create(Store(scratch), spec), core_count(), stop_after_crawl)
