"""Faults injected into child processes from outside, so that the product needs no test hooks."""

import os
import sqlite3
from contextlib import closing

_ON_OPENING = """
import os, sys

def _on_event(event, arguments):
    path = arguments[0] if event == "open" else None
    if os.path.basename(str(path)) == {name!r} and not _called_from("copyfile") and {condition}:
        {action}

def _called_from(function):
    import traceback
    return any(frame.name == function for frame in traceback.extract_stack())

sys.addaudithook(_on_event)
"""


def crash_on_opening(name, folder, within=None):
    """Environment variables under which a Python process aborts on opening a file called `name`.

    `within` names a function that must be on the stack, such as `_encode_item`.
    """
    return _on_opening(name, "os.abort()", folder, within)


def replace_on_opening(name, other, folder, within):
    """Likewise, but the file is overwritten with the file `other` just before it is opened."""
    action = f"__import__('shutil').copyfile({str(other)!r}, path)"
    return _on_opening(name, action, folder, within)


def _on_opening(name, action, folder, within):
    condition = f"_called_from({within!r})" if within else "True"
    folder.mkdir(parents=True, exist_ok=True)
    script = _ON_OPENING.format(name=name, condition=condition, action=action)
    (folder / "sitecustomize.py").write_text(script)
    inherited = os.environ.get("PYTHONPATH")
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), inherited]))}


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute(statement).rowcount


def damage_entries(path):
    """Overwrite 512 bytes inside each of a cache's values, which SQLite does not notice."""
    spoilt = "substr(value, 1, 40) || printf('%.512c', '~') || substr(value, 553)"
    run_sql(path, f"UPDATE entries SET value = CAST({spoilt} AS BLOB)")


def truncate_entries(path):
    run_sql(path, "UPDATE entries SET value = substr(value, 1, length(value) / 2)")


def damage_file(path):
    """Overwrite 512 bytes in the middle."""
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"~" * 512)
