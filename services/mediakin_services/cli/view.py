"""mediakin view"""

from pathlib import Path

import click

from mediakin_services.cli.run_options import port_option


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
@port_option("--port", 0, "Any free one if not given.")
@click.option("--no-open", is_flag=True, help="Print the link, and do not open a browser.")
def command(folder: Path, port: int, no_open: bool) -> None:
    """Explore, search and correct a result in the web app. Edits are saved in DIR."""
    import secrets
    import tempfile
    import threading
    import webbrowser

    import mediakin
    from mediakin.storage.store import Store
    from mediakin_services.gateway.context import Context
    from mediakin_services.gateway.server import serve
    from mediakin_services.gateway.token import login_link
    from mediakin_services.gateway.viewing import ViewingRegistry
    from mediakin_services.jobs.local import LocalBackend
    from mediakin_services.jobs.settings import ServiceSettings

    result, settings = mediakin.load(folder), ServiceSettings()
    # Not the gateway's lasting token: a link that is handed to a browser shows in `ps`.
    token = secrets.token_hex(24)

    def announce(url: str) -> None:
        link = login_link(url, token)
        click.echo(f"Viewing: {link}\nPress Ctrl-C to stop.")
        if not no_open:
            # Opening may wait for the browser, which waits for this server.
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    with tempfile.TemporaryDirectory(prefix="mediakin-view-") as scratch:
        registry = ViewingRegistry(Store(scratch), result)
        context = Context(settings, token, registry, LocalBackend(registry, workers=1))
        serve(context, "127.0.0.1", port, announce)
