"""The explorer's modules and style, which the report and the web app both start from."""

import base64
import hashlib
from pathlib import Path

from mediakin.explorer.objects import data_url

STATIC = Path(__file__).with_name("static")


def joined_styles(*folders: Path) -> str:
    """Those of each folder's styles/, in the order of their names."""
    paths = (path for folder in folders for path in sorted(folder.glob("styles/*.css")))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def inlined_modules(prefix: str, folder: Path) -> dict[str, str]:
    """For an import map. The report has no server, and the app saves a request for each."""
    modules = {}
    for path in sorted(folder.rglob("*.js")):
        name = f"{prefix}/{path.relative_to(folder).as_posix()}"
        named = path.read_bytes() + f"//# sourceURL={name}".encode()  # for the browser's debugger
        modules[name] = data_url("text/javascript", named)
    return modules


def policy_hash(content: str) -> str:
    """How a content security policy names an inline script or style."""
    return "sha256-" + base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
