"""From the sources that a user names to those of a job on a gateway, and the files to upload."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from mediakin.client.messages import UPLOAD, is_plain_name
from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.pipeline.embedded import is_url, local_spec
from mediakin.pipeline.task import load_service

log = logging.getLogger(__name__)

SERVER = "server:"


def gather(sources: Sequence[str], options: Options) -> tuple[list[str], dict[str, Path]]:
    remote = []
    files: dict[str, Path] = {}
    for source in sources:
        if is_url(source) or source.startswith(SERVER):
            remote.append(source.removeprefix(SERVER))
        else:
            (path,) = local_spec([source], options, ()).sources
            remote.append(UPLOAD + _upload_name(path))
            files |= _files_of(path, options)
    return remote, files


def _files_of(source: str, options: Options) -> dict[str, Path]:
    files = {}
    for path in load_service("separator").files_needed([source], options):
        if not is_plain_name(name := _upload_name(path)):
            log.warning("Left out %r: rename it, as a gateway cannot store that name.", str(path))
        elif not os.access(path, os.R_OK):
            log.warning("Left out %s: it cannot be read.", path)
        else:
            files[name] = path
    if not files:
        raise MediakinError(f"There is nothing to upload in {source}.")
    return files


def _upload_name(path: str | Path) -> str:
    """The whole path below its root, so that a manifest finds its media however it names them."""
    plain = Path(os.path.normpath(path))
    return plain.relative_to(plain.anchor).as_posix()
