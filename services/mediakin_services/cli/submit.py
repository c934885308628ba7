"""mediakin submit"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from mediakin.errors import MediakinError
from mediakin.result.paths import SKIPPED
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.run_options import encoder_option, overwrite_option, run_options
from mediakin_services.cli.summary import print_addition, print_summary, print_warning
from mediakin_services.cli.terminal import print_line

if TYPE_CHECKING:
    from mediakin.client import Client


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option(
    "--gateway",
    required=True,
    metavar="URL",
    help="Its address, or the whole link that `mediakin serve` prints.",
)
@click.option("--out", type=Path, metavar="DIR", help="Download the result to this folder.")
@click.option("--job", "job_id", metavar="ID", help="Follow this job instead of starting one.")
@click.option("--name", metavar="TEXT", help="What the gateway's list of jobs calls it.")
@click.option(
    "--rerun", metavar="ID", help="Run this job again, with its files and the options given here."
)
@click.option("--add-to", metavar="ID", help="Start from this job's result, and add the sources.")
@click.option("--refit", is_flag=True, help="With --add-to, cluster everything again.")
@encoder_option
@click.option("--sync", is_flag=True, help="With --add-to, as in `mediakin add`.")
@overwrite_option
@run_options
def command(
    sources: tuple[str, ...],
    gateway: str,
    out: Path | None,
    job_id: str | None,
    name: str | None,
    rerun: str | None,
    add_to: str | None,
    refit: bool,
    sync: bool,
    encoders: tuple[str, ...],
    overwrite: bool,
    options: dict[str, Any],
) -> None:
    """Run a job on a gateway, and follow it.

    Local files and folders are uploaded. URLs are passed on, and so is server:PATH, a path under
    the gateway's input root.
    """
    from mediakin.client import Client
    from mediakin.result.folder import OutputFolder

    fields = {"name": name, "add_to": add_to, "refit": refit, "sync": sync, "encoders": encoders}
    options |= {field: value for field, value in fields.items() if value}
    if sources and rerun:
        raise click.UsageError("--rerun takes the earlier job's sources. Name none.")
    if bool(sources or options or rerun) == bool(job_id):
        raise click.UsageError("Name either sources, or with --job an earlier job.")
    if out:
        # A folder that will not do is refused before the work, not after it.
        with (folder := OutputFolder(out.absolute())).claimed():
            if not overwrite:
                folder.refuse_to_discard()
    client = Client(gateway, _token(gateway))
    try:
        if rerun:
            job_id = client.rerun(rerun, **options).id
        job_id = _run(client, sources, options, job_id)
        if out:
            print_summary(client.download(job_id, out, overwrite=overwrite), out)
        else:
            if sync:
                print_addition(client.info(job_id).additions[-1])
            if loss := client.status(job_id).loss:
                print_warning(loss)
                print_line(loss.summary)
                click.echo(f"The list is in the result's {SKIPPED}.")
            click.echo(f"Done. To download the result, use --job {job_id} --out DIR.", err=True)
    except KeyboardInterrupt:
        raise MediakinError(
            "Interrupted. A job that has started goes on: follow it again with --job ID."
        ) from None


def _run(
    client: "Client", sources: tuple[str, ...], options: dict[str, Any], job_id: str | None
) -> str:
    from mediakin.pipeline.plan import StageProgress

    def show_upload(sent: int, total: int) -> None:
        # In whole megabytes, of which the last one may be short.
        megabytes = -(-total // 1_000_000)
        show([StageProgress("upload", "MB", sent * megabytes // total, megabytes)])

    def show_waiting(services: tuple[str, ...]) -> None:
        click.echo(f"Waiting for a worker: mediakin worker {' '.join(services)}", err=True)

    of_new_job = options if job_id is None else None
    if job_id is None:
        with show_progress() as show:
            job_id = client.submit(sources, on_upload=show_upload, **options).id
    click.echo(f"Job {job_id}")
    with show_progress(of_new_job) as show:
        client.wait(job_id, show, show_waiting)
    return job_id


def _token(url: str) -> str:
    """For a gateway on this machine, the token that it generated will do."""
    from mediakin.client.connection import given_token
    from mediakin_services.gateway.token import token_file

    token = given_token(url)
    with suppress(OSError, ValueError):
        if not token and urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
            return token_file().read_text(encoding="ascii")
    return token
