"""Taking over an output folder, and putting a finished result or changed files into it."""

import logging
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

import filelock
import msgspec

from mediakin.errors import MediakinError
from mediakin.result.paths import (
    ASSIGNMENTS,
    CLASSIFIER,
    HISTORY,
    LABEL_TABLE,
    MEMBERSHIP_FILES,
    RUN,
    SKIPPED,
    UNFINISHED,
    USER,
)
from mediakin.result.records import FORMAT
from mediakin.storage.windows import require_closed, when_closed

# What a file manager leaves in a folder that its user sees as empty.
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
# The user's copies of tables in `data`. A spreadsheet may keep them open, so they can lag behind.
_COPIES = (ASSIGNMENTS, SKIPPED)
_DELETED = ".deleted.json"
_QUIET_SECONDS = 2.0  # a wait that is worth a message
_POLL_SECONDS = 0.005  # about what writing a label takes
_MOST_RACES = 1000  # beyond which the error is no chance

log = logging.getLogger(__name__)


class _Signature(msgspec.Struct):
    format: str
    additions: list[msgspec.Raw] = []


def is_result(folder: Path) -> bool:
    try:
        content = (folder / RUN).read_bytes()
        return msgspec.json.decode(content, type=_Signature).format == FORMAT
    except (OSError, msgspec.DecodeError):
        return False


def _holds_work(entry: Path) -> bool:
    """What has been undone is none, nor are labels that a run was given."""
    if entry.name == Path(HISTORY).name:
        entries = msgspec.json.decode(entry.read_bytes())
        return any(not (it.get("undone") or it["edit"].get("with_run")) for it in entries)
    if entry.name == Path(CLASSIFIER).name and entry.with_name(Path(HISTORY).name).exists():
        return any(it.name != Path(LABEL_TABLE).name for it in entry.iterdir())
    return entry.name not in _CLUTTER and (entry.is_dir() or entry.read_bytes().strip() != b"[]")


def _files_under(folder: Path) -> list[Path]:
    return [entry for entry in folder.rglob("*") if entry.is_file()]


def _finish(step: Callable[[], object], target: Path) -> None:
    when_closed(step, target, "The change is saved. Close it, and open the result again.")


class OutputFolder:
    """A result's folder. Work goes on in a hidden subfolder, so the earlier result stays whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._hidden = path / UNFINISHED
        self.workspace = path / UNFINISHED / "job"
        self._incoming = path / UNFINISHED / "incoming"
        self._patch = path / UNFINISHED / "patch"
        self._outgoing = path / UNFINISHED / "outgoing"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Wait for the folder, and hold it. Refuses one that holds anything but a result."""
        self._refuse_foreign()
        created = not self.path.exists()
        with self._lock():
            try:
                self._move_in()
                yield
            finally:
                if not self.workspace.exists() and not self._is_moving():
                    self._tidy(created)

    def _lock(self) -> AbstractContextManager[object]:
        patience, races = _QUIET_SECONDS, 0
        while True:
            try:
                self._hidden.mkdir(parents=True, exist_ok=True)
                lock = filelock.FileLock(self._hidden / "lock")
                return lock.acquire(patience, poll_interval=_POLL_SECONDS)
            except filelock.Timeout:
                log.warning("Waiting for another mediakin, which is writing to %s", self.path)
                patience = -1
            except OSError as error:
                # The last holder may be removing the hidden folder just now.
                races += 1
                if (
                    not isinstance(error, FileNotFoundError | FileExistsError)
                    or races > _MOST_RACES
                ):
                    raise MediakinError(
                        f"Cannot write to {self.path}: {error.strerror}."
                    ) from error

    def _tidy(self, created: bool) -> None:
        """Without its file the lock is free, so only empty folders go after it."""
        for entry in self._hidden.iterdir():
            shutil.rmtree(entry, ignore_errors=True)  # which leaves files
        with suppress(OSError):
            (self._hidden / "lock").unlink()
            self._hidden.rmdir()
            if created:
                self.path.rmdir()

    def publish(self, finished: Path) -> None:
        """Replace the result's files with those in `finished`, which lies in the workspace.

        One rename commits: after it, whoever opens the folder next completes the move.
        """
        (finished / USER).mkdir(exist_ok=True)  # so that the earlier one goes
        self._commit(finished, self._incoming, {entry.name for entry in finished.iterdir()})

    def patch(self, draft: Path, deleted: Collection[str]) -> None:
        """Put in the files of `draft` and delete others, all together as in `publish`."""
        draft.mkdir(exist_ok=True)
        if deleted:
            (draft / _DELETED).write_bytes(msgspec.json.encode(list(deleted)))
        written = (file.relative_to(draft).as_posix() for file in _files_under(draft))
        self._commit(draft, self._patch, {*written, *deleted})

    def _commit(self, draft: Path, committed: Path, changed: set[str]) -> None:
        for name in changed.difference(_COPIES):
            require_closed(self.path / name)
        when_closed(partial(draft.rename, committed), draft, "Nothing has changed. Try again.")
        self._move_in()
        for name in self._waiting_copies():
            log.warning(
                "%s is open in another program, so it lacks this change, which is saved. "
                "Close it, and the next command on this result will bring it up to date.",
                self.path / name,
            )

    def refuse_to_discard(self) -> None:
        """Raise if the result holds what a new run could not make again."""
        if not is_result(self.path):
            return
        signature = msgspec.json.decode((self.path / RUN).read_bytes(), type=_Signature)
        if signature.additions or any(map(_holds_work, (self.path / USER).glob("*"))):
            raise MediakinError(
                f"{self.path} holds added objects, edits or labels. Name another folder, cluster "
                "it again with `mediakin add --refit`, or discard them with --overwrite."
            )

    def recover(self) -> None:
        """Complete a move that was cut short, or that an open table held up."""
        if self._is_moving():
            with self.claimed():
                pass
        elif self._waiting_copies():
            self._update_copies()
            with suppress(OSError):  # unless one waits still, or a writer is at work
                self._hidden.rmdir()

    def _waiting_copies(self) -> list[str]:
        return [name for name in _COPIES if (self._hidden / name).exists()]

    def _update_copies(self) -> None:
        """This needs no lock, as only the newest of each waits."""
        for name in self._waiting_copies():
            with suppress(PermissionError, FileNotFoundError):
                (self._hidden / name).replace(self.path / name)

    def _replace(self, entry: Path, target: Path) -> None:
        is_copy = target.parent == self.path and target.name in _COPIES
        _finish(partial(entry.replace, self._hidden / target.name if is_copy else target), target)

    def _is_moving(self) -> bool:
        return self._incoming.exists() or self._patch.exists()

    def _move_in(self) -> None:
        if self._patch.exists():
            with suppress(FileNotFoundError):
                for key in msgspec.json.decode((self._patch / _DELETED).read_bytes()):
                    if (file := self.path / key).resolve().is_relative_to(self.path.resolve()):
                        _finish(partial(file.unlink, missing_ok=True), file)
                (self._patch / _DELETED).unlink()
            for file in _files_under(self._patch):
                target = self.path / file.relative_to(self._patch)
                target.parent.mkdir(parents=True, exist_ok=True)
                self._replace(file, target)
            shutil.rmtree(self._patch)
        if self._incoming.exists():
            self._outgoing.mkdir(exist_ok=True)
            for entry in list(self._incoming.iterdir()):
                target = self.path / entry.name
                if entry.name in MEMBERSHIP_FILES:
                    for earlier in MEMBERSHIP_FILES:
                        (self.path / earlier).unlink(missing_ok=True)
                if target.is_dir():
                    _finish(partial(target.rename, self._outgoing / entry.name), target)
                self._replace(entry, target)
            shutil.rmtree(self.workspace, ignore_errors=True)
            self._incoming.rmdir()
            with suppress(OSError):
                (self.path / USER).rmdir()
        self._update_copies()
        shutil.rmtree(self._outgoing, ignore_errors=True)

    def _refuse_foreign(self) -> None:
        if not self.path.exists() or is_result(self.path) or self._incoming.exists():
            return
        if not self.path.is_dir():
            raise MediakinError(f"{self.path} is a file. Name a folder for the result.")
        if {entry.name for entry in self.path.iterdir()} - _CLUTTER - {UNFINISHED}:
            raise MediakinError(
                f"{self.path} is not empty and is not a mediakin result. Name a new folder."
            )
