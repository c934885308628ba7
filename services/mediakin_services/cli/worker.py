"""mediakin worker"""

import os
import sys

import click

from mediakin_services.cli.run_options import device_option, workers_option


@click.command()
@click.argument("services", metavar="SERVICE...", nargs=-1, required=True)
@workers_option
@device_option
def command(services: tuple[str, ...], workers: int | None, device: str | None) -> None:
    """Run the units of some services, or of `all`, for a gateway."""
    from mediakin.cores import worker_count
    from mediakin.encoders.devices import workers_on
    from mediakin.pipeline.plan import SERVICES
    from mediakin_services.runtime.worker import Worker

    if unknown := [name for name in services if name not in (*SERVICES, "all")]:
        raise click.UsageError(
            f"There is no service {unknown[0]!r}. Choose from {', '.join(SERVICES)}, or all."
        )
    chosen = [name for name in SERVICES if name in services or "all" in services]
    if device:
        os.environ["MEDIAKIN_DEVICE"] = device  # for the processes that run the units
    sys.exit(Worker(chosen, worker_count(workers_on(device, workers))).serve())
