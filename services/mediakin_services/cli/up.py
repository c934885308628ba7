"""mediakin up"""

import signal
from contextlib import closing, suppress

import click

from mediakin_services.cli.run_options import port_option, workers_option


@click.command()
@port_option("--port", 8000, "The gateway's port: 8000.")
@port_option("--flower-port", 5555, "Flower's port: 5555.")
@workers_option
def command(port: int, flower_port: int, workers: int | None) -> None:
    """Run Redis, every worker, the gateway and Flower on this machine."""
    from mediakin.cores import worker_count
    from mediakin.encoders.devices import workers_on
    from mediakin.settings import from_environment
    from mediakin_services.gateway.token import gateway_token, printed_link
    from mediakin_services.jobs.settings import ServiceSettings
    from mediakin_services.runtime import logs
    from mediakin_services.runtime.processes import FLOWER_USER, LOOPBACK
    from mediakin_services.runtime.supervisor import Supervisor

    logs.configure()
    settings = from_environment(ServiceSettings)
    token = gateway_token(settings)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    supervisor = Supervisor(port, flower_port, worker_count(workers_on(None, workers)))
    with suppress(KeyboardInterrupt), closing(supervisor):
        supervisor.start()
        url = f"http://{LOOPBACK}:{supervisor.gateway_port}"
        click.echo(
            f"Gateway  {printed_link(url, token, settings)}\n"
            f"Flower   http://{LOOPBACK}:{supervisor.flower_port}"
            f"  user {FLOWER_USER}, password {supervisor.flower_password}\n"
            f"Redis    {LOOPBACK}:{supervisor.redis_port}\n"
            "Ctrl-C stops them all. Unfinished jobs go on at the next start."
        )
        supervisor.keep_running()
