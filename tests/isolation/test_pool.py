import logging
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psutil
import pytest

from mediakin.isolation.child import ProcessDiedError
from mediakin.isolation.pool import CancelledError, ProcessPool, TimeLimitError
from tests.support.waiting import has_ended, wait_until

HANG = partial(time.sleep, 600)


@pytest.fixture
def pool():
    with closing(ProcessPool(look_seconds=0.01)) as pool:
        yield pool


def test_results_and_exceptions_come_back_whatever_is_printed(pool):
    pool.call(partial(print, "noise", flush=True))
    assert pool.call(os.getpid) == pool.call(os.getpid) != os.getpid()
    with pytest.raises(ValueError, match="invalid literal"):
        pool.call(partial(int, "x"))
    assert pool.call(partial(int, "7")) == 7


def test_log_records_come_back(pool, caplog):
    pool.call(partial(logging.getLogger("mediakin.download").info, "at %d%%", 40))
    assert caplog.messages == ["at 40%"]


def test_a_crash_is_an_exception_and_costs_one_call(pool):
    with pytest.raises(ProcessDiedError, match="exit status 3"):
        pool.call(partial(os._exit, 3))
    assert pool.call(partial(int, "7")) == 7


def test_a_call_that_takes_too_long_or_is_cancelled_loses_its_process(pool):
    first = psutil.Process(pool.call(os.getpid))
    with pytest.raises(CancelledError):
        pool.call(HANG, cancelled=lambda: True)
    second = psutil.Process(pool.call(os.getpid))
    pool.limit_seconds = 0.05
    with pytest.raises(TimeLimitError):
        pool.call(HANG)
    assert has_ended(first)
    assert has_ended(second)


def test_closing_ends_a_running_call_and_refuses_the_next(pool):
    looks = []
    with ThreadPoolExecutor() as threads:
        running = threads.submit(pool.call, HANG, partial(looks.append, 1))
        wait_until(lambda: looks)
        pool.close()
        assert isinstance(running.exception(), CancelledError)
    with pytest.raises(CancelledError):
        pool.call(os.getpid)


def test_calls_beyond_the_size_wait_for_a_process():
    with closing(ProcessPool(1)) as pool, ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(pool.call, [os.getpid] * 8))) == 1


def test_only_a_process_that_has_been_idle_long_enough_retires(pool):
    child = psutil.Process(pool.call(os.getpid))
    pool.retire_idle(600)
    assert not has_ended(child)
    pool.retire_idle(0)
    assert has_ended(child)


def test_a_busy_child_does_not_outlive_a_killed_parent():
    script = (
        "import functools, os, time; from mediakin.isolation.pool import ProcessPool;"
        "pool = ProcessPool(); print(pool.call(os.getpid), flush=True);"
        "pool.call(functools.partial(time.sleep, 600))"
    )
    parent = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE)
    with closing(parent.stdout):
        child = psutil.Process(int(parent.stdout.readline()))
    parent.kill()
    parent.wait()
    wait_until(lambda: has_ended(child))
