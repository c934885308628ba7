import logging
import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from mediakin.pipeline.process import ChildProcess, ProcessDiedError
from tests.support.waiting import has_ended, wait_until


@pytest.fixture
def child():
    process = ChildProcess()
    yield process
    process.kill()


def test_results_and_exceptions_come_back_whatever_is_printed(child):
    child.call(print, "noise", flush=True)
    assert child.call(os.getpid) != os.getpid()
    with pytest.raises(ValueError, match="invalid literal"):
        child.call(int, "x")
    assert child.call(int, "7") == 7


def test_log_records_come_back(child, caplog):
    child.call(logging.getLogger("mediakin.download").info, "at %d%%", 40)
    assert caplog.messages == ["at 40%"]


def test_a_crash_is_an_exception(child):
    with pytest.raises(ProcessDiedError):
        child.call(os._exit, 3)
    assert not child.alive


def test_a_busy_child_does_not_outlive_a_killed_parent():
    script = (
        "import os, time; from mediakin.pipeline.process import ChildProcess;"
        "child = ChildProcess(); print(child.call(os.getpid), flush=True);"
        "child.call(time.sleep, 600)"
    )
    parent = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE)
    with closing(parent.stdout):
        child = psutil.Process(int(parent.stdout.readline()))
    parent.kill()
    parent.wait()
    wait_until(lambda: has_ended(child))
