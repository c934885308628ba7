"""The gateway's token, and the link that carries it to a browser."""

import os
import secrets
import sys
from pathlib import Path
from urllib.parse import quote

import filelock

from mediakin.errors import MediakinError
from mediakin_services.jobs.settings import ServiceSettings, data_folder


def token_file() -> Path:
    # Not in the store, which workers and other hosts can read.
    return data_folder() / "token"


def gateway_token(settings: ServiceSettings) -> str:
    """MEDIAKIN_TOKEN, or else the one that this user's first start generated."""
    if settings.token is None:
        return _kept_token()
    token = settings.token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise MediakinError("MEDIAKIN_TOKEN must be printable ASCII text.")
    return token


def login_link(url: str, token: str) -> str:
    # A browser never sends the fragment, so the token reaches no access log, not even a proxy's.
    return f"{url}/#token={quote(token, safe='')}"


def printed_link(url: str, token: str, settings: ServiceSettings) -> str:
    """An operator's own secret stays out of a service's collected output."""
    return login_link(url, token) if settings.token is None or sys.stdout.isatty() else url


def _kept_token() -> str:
    path = token_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            filelock.FileLock(path.with_suffix(".lock")),
            open(path, "a+", encoding="ascii", opener=_owner_only) as file,
        ):
            file.seek(0)
            if not (token := file.read().strip()):
                file.write(token := secrets.token_hex(24))
    except OSError as error:
        raise MediakinError(
            f"Cannot keep a token in {path}: {error.strerror}. Set MEDIAKIN_TOKEN."
        ) from error
    return token


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
