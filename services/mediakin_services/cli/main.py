"""The entry point. Each command is a module here that defines `command`."""

import io
import sys
from importlib import import_module
from typing import NoReturn

import click
import msgspec
from obstore.exceptions import BaseError as StoreError

import mediakin
from mediakin.errors import MediakinError
from mediakin_services.cli.terminal import print_line

COMMANDS = (
    *("demo", "run", "view", "add", "predict", "remove", "level", "edit", "export"),
    *("explain", "crosstab", "evaluate", "compare", "search"),
    *("feedback", "classify", "serve", "submit", "worker", "up"),
)
INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(mediakin.__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """Named fuzzy clusters from objects that mix text, images, audio and video."""


for name in COMMANDS:
    cli.add_command(import_module(f"{__package__}.{name}").command, name)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Cluster names come in any script; a console's code page may not.
        sys.stdout.reconfigure(errors="replace")
    try:
        cli(prog_name="mediakin", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("Interrupted. The same command goes on from here.", INTERRUPTED)
    except (MediakinError, OSError) as error:
        _fail(str(error), 1)
    except UnicodeEncodeError as error:
        _fail(f"{error.object[-200:]!a} is not {error.encoding} text. Rename or retype it.", 1)
    except StoreError as error:
        _fail(str(error).partition("\n")[0], 1)  # the rest repeats it for programmers
    except msgspec.DecodeError as error:
        file = getattr(error, "__notes__", ["A stored file"])[0]
        _fail(f"{file} is damaged ({error}). Restore it, or run the sources again.", 1)


def _fail(message: str, status: int) -> NoReturn:
    print_line(f"mediakin: {' '.join(message.split())}", err=True)
    sys.exit(status)
