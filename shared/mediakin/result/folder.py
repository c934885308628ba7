"""Taking over an output folder, and putting a finished result into it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import msgspec

from mediakin.errors import MediakinError
from mediakin.result.records import FORMAT

UNFINISHED = ".mediakin-unfinished"
USER = "user"  # the result's folder for what its user made: edits, labels, feedback
_MEMBERSHIPS = ("memberships.npy", "memberships.npz")  # a result has one or the other
# What a file manager leaves in a folder that its user sees as empty.
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class _Signature(msgspec.Struct):
    format: str
    additions: list[msgspec.Raw] = []


def is_result(folder: Path) -> bool:
    try:
        content = (folder / "run.json").read_bytes()
        return msgspec.json.decode(content, type=_Signature).format == FORMAT
    except (OSError, msgspec.DecodeError):
        return False


def _holds_work(entry: Path) -> bool:
    """A list of edits is empty again once all are undone."""
    return entry.name not in _CLUTTER and (entry.is_dir() or entry.read_bytes().strip() != b"[]")


class OutputFolder:
    """A result's folder. Work goes on in a hidden subfolder, so the earlier result stays whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.workspace = path / UNFINISHED / "job"
        self._incoming = path / UNFINISHED / "incoming"
        self._patch = path / UNFINISHED / "patch"
        self._outgoing = path / UNFINISHED / "outgoing"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder against other runs. Refuses one that holds anything but a result."""
        self._refuse_foreign()
        created = not self.path.exists()
        hidden = self.path / UNFINISHED
        try:
            hidden.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(hidden / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise MediakinError(f"Another mediakin is writing to {self.path}.") from None
        except OSError as error:
            raise MediakinError(f"Cannot write to {self.path}: {error.strerror}.") from error
        try:
            with lock:
                self._move_in()
                yield
        finally:
            if not self.workspace.exists() and not self._is_moving():
                shutil.rmtree(hidden, ignore_errors=True)
                if created:
                    with suppress(OSError):
                        self.path.rmdir()

    def publish(self, finished: Path) -> None:
        """Replace the result's files with those in `finished`, which lies in the workspace.

        One rename commits: after it, whoever opens the folder next completes the move.
        """
        (finished / USER).mkdir(exist_ok=True)  # so that the earlier one goes
        finished.rename(self._incoming)
        self._move_in()

    @contextmanager
    def patching(self) -> Iterator[Path]:
        """A folder for some files of the result, which replace theirs together as in `publish`."""
        draft = self._patch.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        yield draft
        draft.rename(self._patch)
        self._move_in()

    def refuse_to_discard(self) -> None:
        """Raise if the result holds what a new run could not make again."""
        if not is_result(self.path):
            return
        signature = msgspec.json.decode((self.path / "run.json").read_bytes(), type=_Signature)
        if signature.additions or any(map(_holds_work, (self.path / USER).glob("*"))):
            raise MediakinError(
                f"{self.path} holds added objects, edits or labels. Name another folder, cluster "
                "it again with `mediakin add --refit`, or discard them with --overwrite."
            )

    def recover(self) -> None:
        """Complete a move that was cut short."""
        if self._is_moving():
            with self.claimed():
                pass

    def _is_moving(self) -> bool:
        return self._incoming.exists() or self._patch.exists()

    def _move_in(self) -> None:
        if self._patch.exists():
            for file in [entry for entry in self._patch.rglob("*") if entry.is_file()]:
                target = self.path / file.relative_to(self._patch)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
            shutil.rmtree(self._patch)
        if self._incoming.exists():
            self._outgoing.mkdir(exist_ok=True)
            for entry in list(self._incoming.iterdir()):
                target = self.path / entry.name
                if entry.name in _MEMBERSHIPS:
                    for earlier in _MEMBERSHIPS:
                        (self.path / earlier).unlink(missing_ok=True)
                if target.is_dir():
                    target.rename(self._outgoing / entry.name)
                entry.replace(target)
            shutil.rmtree(self.workspace, ignore_errors=True)
            self._incoming.rmdir()
            with suppress(OSError):
                (self.path / USER).rmdir()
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
