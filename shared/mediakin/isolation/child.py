"""A child interpreter that runs functions, and whose death is an exception.

multiprocessing would not do: without fork it imports the caller's script again, which needs a
`__main__` guard, and it refuses to start from Celery's daemonic workers.
"""

import gc
import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import QueueHandler
from typing import IO, Any, TypeVar, cast

T = TypeVar("T")

# There is a process per core, and results must not depend on how BLAS splits its work.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
# New objects between two searches for cycles. At Python's 700, imports alone cause a full one.
COLLECTION_THRESHOLD = 5000


class ProcessDiedError(Exception):
    pass


class ChildProcess:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P: a user's `random.py` in the working folder must not shadow the standard one.
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            # Ctrl-C is for the parent, which then ends its children.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[[], T]) -> T:
        """Run a picklable function there. Its result, exception and log records come back."""
        request = pickle.dumps(function)
        try:
            self._requests.write(request)
            self._requests.flush()
            while isinstance(reply := pickle.load(self._replies), logging.LogRecord):
                logging.getLogger(reply.name).handle(reply)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            self.kill()
            raise ProcessDiedError(f"exit status {self._process.returncode}") from error
        result, failure = reply
        if failure:
            raise failure
        return cast(T, result)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()


class _Replies(QueueHandler):
    def __init__(self) -> None:
        super().__init__(queue.Queue())
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # whatever a library prints must stay out of the pipe

    def enqueue(self, record: object) -> None:
        message = pickle.dumps(record)
        with cast(threading.RLock, self.lock):
            self._pipe.write(message)
            self._pipe.flush()


def _own_stdin() -> IO[bytes]:
    """On Windows, loading a library hangs while another thread waits on standard input."""
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipe


def _read_requests(pipe: IO[bytes], requests: queue.SimpleQueue[Any]) -> None:
    # The pipe closes however the parent ends, so no child outlives it.
    try:
        while True:
            requests.put(pickle.load(pipe))
    except EOFError:
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note, in a form that survives the pipe."""
    note = traceback.format_exc()
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(note)
    return error


def _serve() -> None:
    gc.set_threshold(COLLECTION_THRESHOLD)
    replies = _Replies()
    logger = logging.getLogger("mediakin")
    logger.addHandler(replies)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=(_own_stdin(), requests), daemon=True).start()
    while True:
        function = requests.get()
        try:
            replies.enqueue((function(), None))
        except Exception as error:
            replies.enqueue((None, _portable(error)))


if __name__ == "__main__":
    _serve()
