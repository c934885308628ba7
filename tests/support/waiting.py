"""Waiting for other processes, without fixed sleeps."""

import time

import psutil


def wait_until(condition, seconds=120):
    """The condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, f"still false after {seconds} s"
        # Ever less often, since asking takes cores from the processes that are waited for.
        time.sleep(min(0.02 + waited / 10, 0.25))
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
