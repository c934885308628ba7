"""mediakin up"""

import signal
from contextlib import closing, suppress

import click

from mediakin_services.cli.run_options import port_option, workers_option


def _counts(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, int]:
    from mediakin.pipeline.plan import SERVICES

    counts: dict[str, int] = {}
    for pair in pairs:
        service, _separator, number = pair.partition("=")
        if service not in SERVICES or not number.isdecimal():
            names = ", ".join(SERVICES)
            raise click.BadParameter(f"{pair!r} is not SERVICE=N, with one of {names}.")
        counts[service] = int(number)
    return counts


@click.command()
@port_option("--port", 8000, "The gateway's port: 8000.")
@port_option("--flower-port", 5555, "Flower's port: 5555.")
@port_option("--redis-port", 0, "Redis's port: the last one, or any that is free.")
@click.option(
    "--redis-host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address at which workers reach Redis. It always has a password, but no TLS.",
)
@workers_option
@click.option(
    "--scale",
    metavar="SERVICE=N",
    multiple=True,
    callback=_counts,
    help="Give a service N processes of its own, in place of a share of --workers. "
    "0 leaves it to workers that join. Repeatable.",
)
def command(
    port: int,
    flower_port: int,
    redis_port: int,
    redis_host: str,
    workers: int | None,
    scale: dict[str, int],
) -> None:
    """Run Redis, every worker, the gateway and Flower on this machine."""
    from mediakin.cores import worker_count
    from mediakin.encoders.devices import workers_on
    from mediakin.settings import from_environment
    from mediakin_services.gateway.token import (
        gateway_token,
        kept_secret,
        printed_link,
        prints_to_log,
    )
    from mediakin_services.jobs.settings import ServiceSettings, data_folder
    from mediakin_services.runtime import logs
    from mediakin_services.runtime.joining import BrokerFile
    from mediakin_services.runtime.processes import FLOWER_USER, LOOPBACK
    from mediakin_services.runtime.supervisor import Supervisor, choose_broker, worker_sizes

    logs.configure()
    settings = from_environment(ServiceSettings)
    token = gateway_token(settings)
    password_file = data_folder() / "flower-password"
    password = kept_secret(password_file)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    sizes = worker_sizes(worker_count(workers_on(None, workers)), scale)
    broker_file = BrokerFile(settings.store)
    with suppress(KeyboardInterrupt), broker_file.held():
        broker = choose_broker(redis_host, redis_port, broker_file.read())
        with closing(Supervisor(port, flower_port, password, broker, sizes)) as supervisor:
            broker_file.write(broker.url)
            supervisor.start()
            url = f"http://{LOOPBACK}:{supervisor.gateway_port}"
            login = f"is in {password_file}" if prints_to_log() else password
            click.echo(
                f"Gateway  {printed_link(url, token, settings)}\n"
                f"Flower   http://{LOOPBACK}:{supervisor.flower_port}"
                f"  user {FLOWER_USER}, password {login}\n"
                f"Redis    {broker.host}:{broker.port}"
                f"  MEDIAKIN_BROKER_URL is in {broker_file.path}\n"
                "To add a worker on this machine, run `mediakin worker SERVICE`.\n"
                "Ctrl-C stops them all. Unfinished jobs go on at the next start."
            )
            supervisor.keep_running()
