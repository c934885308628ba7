"""Where a copy of the predictions may be written."""

from pathlib import Path

from mediakin.errors import MediakinError
from mediakin.result.folder import UNFINISHED, USER, is_result

_OWN_ENTRIES = {
    *("assignments.csv", "clusters.json", "hierarchy.json", "memberships.npy", "memberships.npz"),
    *("report.html", "run.json", "skipped.csv", "data", USER, UNFINISHED),
}
_HEADER = b"id,label,confidence"


def check_destination(out: Path, labels: Path | None) -> None:
    """Refuse a path at which the user's work, or a file of any result, would be lost."""
    if out.is_dir():
        raise MediakinError(f"{out} is a folder. Name a file for the predictions.")
    if labels and out.exists() and out.samefile(labels):
        raise MediakinError(f"{out} holds the labels. Name another file for the predictions.")
    real = out.resolve()
    for entry in (real, *real.parents):
        if entry.name.casefold() in _OWN_ENTRIES and is_result(entry.parent):
            raise MediakinError(f"{out} is a result's own. Name another file for the predictions.")
    if out.is_file():
        with out.open("rb") as file:
            start = file.read(len(_HEADER))
        if start not in (b"", _HEADER):
            raise MediakinError(
                f"{out} holds something other than predictions. Name another file, or delete it."
            )
