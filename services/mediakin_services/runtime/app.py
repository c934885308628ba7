"""The Celery app: one task, and a queue named after each service."""

from celery import Celery

from mediakin_services.runtime.ledger import SOCKET_SECONDS

TASK = "mediakin.run_unit"


def celery_app(broker_url: str) -> Celery:
    app = Celery("mediakin", set_as_current=False)
    app.conf.update(
        broker_url=broker_url,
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
