"""The gateway's process: the HTTP server, a backend, and the clearing of old jobs."""

import logging
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from types import FrameType

import uvicorn

from mediakin.errors import MediakinError
from mediakin.storage.store import Store
from mediakin_services.gateway.app import create_app
from mediakin_services.gateway.context import Context
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.jobs.storage import STORE_ERRORS, check_usable

log = logging.getLogger(__name__)

_SWEEP_EVERY = timedelta(minutes=1)
_GRACE_SECONDS = 5


class _Uvicorn(uvicorn.Server):
    def __init__(self, context: Context) -> None:
        app = create_app(context)
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                log_level="warning",
                timeout_graceful_shutdown=_GRACE_SECONDS,
                lifespan="off",
            )
        )
        self._context = context

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._context.closing.set()  # event streams would otherwise hold the server up
        super().handle_exit(sig, frame)


def open_registry(settings: ServiceSettings) -> Registry:
    if settings.input_root and not settings.input_root.is_dir():
        raise MediakinError(f"MEDIAKIN_INPUT_ROOT is not a folder: {settings.input_root}")
    # Either way round, a job could read what other jobs hold, or take their files for its sources.
    store = f"{settings.store.rstrip('/')}/"
    for prefix in settings.buckets:
        if store.startswith(f"{prefix}/") or prefix.startswith(store):
            raise MediakinError(f"{prefix} in MEDIAKIN_INPUT_BUCKETS overlaps MEDIAKIN_STORE.")
    registry = Registry(Store(settings.store), settings.retention)
    check_usable(registry.store)
    return registry


def serve(context: Context, host: str, port: int, on_listening: Callable[[str], None]) -> None:
    """Until Ctrl-C or SIGTERM."""
    with _listen(host, port) as listener:
        server = _Uvicorn(context)
        context.backend.start()
        try:
            threading.Thread(target=_sweep, args=(context,), name="sweeper", daemon=True).start()
            # Uvicorn raises the signal again when it has stopped, which must not skip `finally`.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                on_listening(_url(listener))
                server.run([listener])
        finally:
            context.closing.set()
            context.backend.stop()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise MediakinError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from error
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _sweep(context: Context) -> None:
    retention = context.settings.retention
    while True:
        try:
            context.registry.sweep(retention)
        except STORE_ERRORS as error:
            log.warning("Cannot clear old jobs: %s", error)
        if context.closing.wait(min(_SWEEP_EVERY, retention or _SWEEP_EVERY).total_seconds()):
            return
