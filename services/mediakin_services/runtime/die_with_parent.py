"""Runs a command for as long as its own standard input stays open.

That pipe closes however the parent ends, even by SIGKILL, on every platform. The first line holds
the command and its input as JSON, which keeps secrets off command lines and disks. This file is
run as a script with no site packages, to stay small.
"""

import json
import os
import subprocess
import sys
import threading

GRACE_SECONDS = 10


def _end_with_parent(process: subprocess.Popen[bytes]) -> None:
    os.read(sys.stdin.fileno(), 1)
    process.terminate()
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()


def _main() -> int:
    command, text = json.loads(sys.stdin.readline())
    process = subprocess.Popen(command, stdin=subprocess.PIPE)
    threading.Thread(target=_end_with_parent, args=(process,), daemon=True).start()
    process.communicate(text.encode())
    return process.returncode


if __name__ == "__main__":
    sys.exit(_main())
