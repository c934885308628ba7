import os

import pytest

from mediakin.cores import core_count
from tests.support.ingest import write_files

V2 = {"proc/self/cgroup": "0::/pod/box\n"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 8),
        (V2 | {"sys/fs/cgroup/pod/box/cpu.max": "max 100000\n"}, 8),
        (V2 | {"sys/fs/cgroup/pod/box/cpu.max": "250000 100000\n"}, 3),
        (V2 | {"sys/fs/cgroup/pod/cpu.max": "50000 100000\n"}, 1),
        (V2 | {"sys/fs/cgroup/cpu.max": "6400000 100000\n"}, 8),
        ({"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "200000 100000\n"}, 2),
        *(
            (
                {
                    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": quota,
                    "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
                },
                cores,
            )
            for quota, cores in [("400000", 4), ("-1", 8)]
        ),
    ],
)
def test_the_tightest_of_affinity_and_quotas_counts(files, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    assert core_count(write_files(tmp_path, files)) == expected
