"""mediakin demo"""

from pathlib import Path

import click

import mediakin
from mediakin.result.paths import REPORT
from mediakin_services.cli.progress import show_progress
from mediakin_services.cli.search import print_hit
from mediakin_services.cli.summary import print_clusters, print_summary

SPOKEN_WORD = "woodpecker"


@click.command()
@click.option(
    "--out",
    type=Path,
    default="mediakin-demo",
    show_default=True,
    metavar="DIR",
    help="The folder for the result.",
)
@click.option("--no-open", is_flag=True, help="Do not open the report in a browser.")
@click.option(
    "--files",
    type=Path,
    metavar="DIR",
    help="Only write the articles into this new folder, as tables and media to practise on.",
)
def command(out: Path, no_open: bool, files: Path | None) -> None:
    """Make a small site in four media, crawl it and cluster it."""
    if files:
        from mediakin_services.demo.files import write_tables

        for table, rows in write_tables(files).items():
            click.echo(f"{table}: {rows} articles")
    else:
        _cluster_site(out, no_open)


def _cluster_site(out: Path, no_open: bool) -> None:
    import tempfile
    import webbrowser

    from mediakin_services.demo.server import serving
    from mediakin_services.demo.site import write_site

    with tempfile.TemporaryDirectory() as folder:
        click.echo("Writing, drawing and recording a small site", err=True)
        write_site(Path(folder))
        with serving(Path(folder)) as url:
            with show_progress() as show:
                # The site is our own, so there is nobody to be polite to.
                result = mediakin.run(url, out, on_progress=show, delay=0)
            print_summary(result, out)
            click.echo("\nThe site's pictures alone, named by what they show:")
            alone = mediakin.run(sorted(Path(folder).rglob("*.jpg")), Path(folder, "alone"))
            print_clusters(alone.clusters)
            click.echo("\nA word that is spoken in a recording, and written on no page:")
            click.echo(f"$ mediakin search {out} --text {SPOKEN_WORD} -n 1")
            print_hit(result.search(text=SPOKEN_WORD, n=1)[0])
            if not no_open:
                webbrowser.open((out / REPORT).resolve().as_uri())
                # Waits only in a terminal.
                click.pause(f"The report links to the site at {url}. Press a key to close it.")
