"""From the sources that a user names to those of a job on a gateway, and the files to upload."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mediakin.errors import MediakinError
from mediakin.options import Options
from mediakin.pipeline.local import local_spec
from mediakin.protocol import is_upload_name
from mediakin.sources.needed import files_needed
from mediakin.sources.texts import printable
from mediakin.storage.store import S3
from mediakin.web.urls import is_url, without_login
from mediakin.words.locations import UPLOAD

log = logging.getLogger(__name__)

SERVER = "server:"


def gather(
    sources: Sequence[str], options: Options, inherited: tuple[str, ...] = ()
) -> tuple[list[str], dict[str, Path]]:
    """An upload's names start at its own folder, so they do not tell where that lies."""
    paths = {
        source: local_spec([source], options, ()).sources[0]
        for source in sources
        if not (is_url(source) or source.startswith((SERVER, S3)))
    }
    needs = {path: files_needed(path, options, inherited) for path in paths.values()}
    tops = _distinctly_named(needed.top for needed in needs.values())
    remote = []
    files: dict[str, Path] = {}
    for source in sources:
        if source not in paths:
            remote.append(without_login(source.removeprefix(SERVER)))
            continue
        needed = needs[paths[source]]
        top = next(folder for folder in (needed.top, *needed.top.parents) if folder in tops)
        own_name = _name_under(top, needed.place or Path(paths[source]))
        remote.append(UPLOAD + own_name)
        named = [(_name_under(top, path), path) for path in needed.relative]
        named += [(own_name, Path(paths[source]))] if needed.place else []
        # The manifest asks for these by their whole path, which it gives away itself.
        named += [(_name_under(Path(path.anchor), path), path) for path in needed.absolute]
        if not (named := [(name, path) for name, path in named if _can_send(name, path)]):
            raise MediakinError(f"There is nothing to upload in {paths[source]}.")
        for name, path in named:
            if files.setdefault(name, path) != path and not path.samefile(files[name]):
                raise MediakinError(f"{path} and {files[name]} would upload as one. Move either.")
    return remote, files


def unsent(sources: Sequence[str], remote: Sequence[str]) -> Iterator[str]:
    """What an upload cannot show: folders that are empty, and whatever cannot be read."""
    for source, name in zip(sources, remote, strict=True):
        if not name.startswith(UPLOAD):
            continue
        top = Path(source).expanduser()
        for folder, folders, files in os.walk(top):
            entries = [Path(folder, entry) for entry in (*folders, *files)]
            doubtful = [it for it in entries if not os.access(it, os.R_OK)] if entries else [folder]
            yield from (
                printable(f"{name}/{Path(it).relative_to(top).as_posix()}") for it in doubtful
            )


def _distinctly_named(folders: Iterable[Path]) -> set[Path]:
    """The outermost folders. Those that share a name give way to their parents."""
    tops = set(folders)
    while True:
        tops = {top for top in tops if tops.isdisjoint(top.parents)}
        names = Counter(_label(top).casefold() for top in tops)
        lifted = {top.parent if names[_label(top).casefold()] > 1 else top for top in tops}
        if lifted == tops:
            return tops
        tops = lifted


def _label(top: Path) -> str:
    return "home" if top == Path.home() else top.name  # which would be the user's name


def _name_under(top: Path, path: Path) -> str:
    return printable(Path(_label(top), Path(os.path.normpath(path)).relative_to(top)).as_posix())


def _can_send(name: str, path: Path) -> bool:
    if not is_upload_name(name):
        log.warning("Left out %r: rename it, as a gateway cannot store that name.", str(path))
    elif not os.access(path, os.R_OK):
        log.warning("Left out %s: it cannot be read.", path)
    else:
        return True
    return False
