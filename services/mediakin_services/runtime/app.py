"""The Celery app: one task, and a queue named after each service."""

import os
from urllib.parse import quote

from celery import Celery

from mediakin_services.runtime.ledger import SOCKET_SECONDS, connection_options

TASK = "mediakin.run_unit"


def celery_app(broker_url: str) -> Celery:
    # Celery prefers these to its settings, and reads some of them anew for each connection.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("mediakin", set_as_current=False, fixups=[])  # its one fixup is for Django
    app.conf.update(
        _broker_settings(broker_url),
        broker_transport_options={
            "priority_steps": [0],  # so that a queue is a single list
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_timeout": 3 * SOCKET_SECONDS,
            "max_retries": 0,
            "ack_emulation": False,  # leases recover a lost unit in seconds, this in an hour
        },
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        # What could not be sent is sent again by the dispatcher, which must not be kept waiting.
        task_publish_retry=False,
        # Together these make a worker take a message only when it has a process free.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_send_task_events=True,  # for Flower
    )
    return app


def _broker_settings(broker_url: str) -> dict[str, object]:
    """The address as the ledger reads it. Celery's own reading checks no certificate unasked."""
    options = connection_options(broker_url)
    is_tls = broker_url.startswith("rediss://")
    user, password = (quote(options.get(name, ""), safe="") for name in ("username", "password"))
    host = options.get("host", "localhost")
    place = f"{f'[{host}]' if ':' in host else host}:{options.get('port', 6379)}"
    scheme = "rediss" if is_tls else "redis"
    tls = {name: value for name, value in options.items() if name.startswith("ssl_")}
    return {
        "broker_url": f"{scheme}://{user}:{password}@{place}/{options.get('db', 0)}",
        "broker_use_ssl": is_tls
        and {"ssl_cert_reqs": "required", "ssl_check_hostname": True} | tls,
    }
