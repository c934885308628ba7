"""mediakin serve"""

import click

from mediakin_services.cli.run_options import port_option, workers_option


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option("--port", 8000, "8000 if not given; 0 takes any free one.")
@workers_option
def command(host: str, port: int, workers: int | None) -> None:
    """Take jobs over HTTP. They run here, unless MEDIAKIN_BROKER_URL is set."""
    from mediakin.cores import worker_count
    from mediakin.encoders.devices import workers_on
    from mediakin.settings import from_environment
    from mediakin_services.gateway.context import Context
    from mediakin_services.gateway.server import open_registry, serve
    from mediakin_services.gateway.token import gateway_token, printed_link
    from mediakin_services.jobs.backend import Backend
    from mediakin_services.jobs.local import LocalBackend
    from mediakin_services.jobs.settings import ServiceSettings
    from mediakin_services.runtime import logs

    logs.configure()
    settings = from_environment(ServiceSettings)
    if settings.broker_url and workers is not None:
        raise click.UsageError("With a broker, `mediakin worker` runs the jobs: drop --workers.")
    token = gateway_token(settings)
    registry = open_registry(settings)
    backend: Backend
    if settings.broker_url:
        from mediakin_services.runtime.backend import CeleryBackend

        backend = CeleryBackend(settings, registry)
    else:
        backend = LocalBackend(registry, worker_count(workers_on(None, workers)))

    def announce(url: str) -> None:
        click.echo(f"Gateway: {printed_link(url, token, settings)}")

    serve(Context(settings, token, registry, backend), host, port, announce)
