"""The gateway's token, and the link that carries it to a browser."""

import os
import secrets
import stat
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
        return kept_secret(token_file(), "Set MEDIAKIN_TOKEN.")
    token = settings.token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise MediakinError("MEDIAKIN_TOKEN must be printable ASCII text.")
    return token


def login_link(url: str, token: str) -> str:
    # A browser never sends the fragment, so the token reaches no access log, not even a proxy's.
    return f"{url}/#token={quote(token, safe='')}"


def printed_link(url: str, token: str, settings: ServiceSettings) -> str:
    """An operator's own secret stays out of a service's collected output, even through a pipe."""
    if settings.token is not None:
        return login_link(url, token) if sys.stdout.isatty() else url
    return f"{url}  the token is in {token_file()}" if prints_to_log() else login_link(url, token)


def prints_to_log() -> bool:
    """A file, or a socket such as systemd's journal. A pipe may lead to a program that signs in."""
    try:
        mode = os.fstat(sys.stdout.fileno()).st_mode
    except OSError:
        return False
    return stat.S_ISREG(mode) or stat.S_ISSOCK(mode)


def kept_secret(path: Path, advice: str = "") -> str:
    """Generated at the first call, and readable by its owner alone."""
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
        message = f"Cannot keep a secret in {path}: {error.strerror}. {advice}"
        raise MediakinError(message.strip()) from error
    return token


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
