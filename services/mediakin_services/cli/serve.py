"""mediakin serve"""

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="P",
    help="8000 if not given; 0 takes any free one.",
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    metavar="N",
    help="Processes, when there is no broker. One per core if not given.",
)
def command(host: str, port: int, workers: int | None) -> None:
    """Take jobs over HTTP. They run here, unless MEDIAKIN_BROKER_URL is set."""
    from mediakin.pipeline.local import core_count
    from mediakin.settings import from_environment
    from mediakin_services.gateway.context import Context
    from mediakin_services.gateway.server import open_registry, serve
    from mediakin_services.gateway.token import gateway_token, printed_link
    from mediakin_services.jobs.executor import Executor
    from mediakin_services.jobs.local import LocalExecutor
    from mediakin_services.jobs.settings import ServiceSettings
    from mediakin_services.runtime import logs

    logs.configure()
    settings = from_environment(ServiceSettings)
    if settings.broker_url and workers:
        raise click.UsageError("With a broker, `mediakin worker` runs the jobs: drop --workers.")
    token = gateway_token(settings)
    registry = open_registry(settings)
    executor: Executor
    if settings.broker_url:
        from mediakin_services.runtime.executor import CeleryExecutor

        executor = CeleryExecutor(settings, registry)
    else:
        executor = LocalExecutor(registry, workers or core_count(), settings.unit_timeout_seconds)

    def announce(url: str) -> None:
        click.echo(f"Gateway: {printed_link(url, token, settings)}")

    serve(Context(settings, token, registry, executor), host, port, announce)
