"""Faults injected into child processes from outside, so that the product needs no test hooks."""

import os

_CRASH = """
import os, pathlib
_open = pathlib.Path.open

def _crashing_open(path, *args, **kwargs):
    if path.name == {name!r} and {condition}:
        os.abort()
    return _open(path, *args, **kwargs)

def _called_from(function):
    import traceback
    return any(frame.name == function for frame in traceback.extract_stack())

pathlib.Path.open = _crashing_open
"""


def crash_on_opening(name, folder, within=None):
    """Environment variables under which a Python process aborts on opening a file called `name`.

    `within` names a function that must be on the stack, such as `_encode_item`.
    """
    condition = f"_called_from({within!r})" if within else "True"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sitecustomize.py").write_text(_CRASH.format(name=name, condition=condition))
    inherited = os.environ.get("PYTHONPATH")
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), inherited]))}
