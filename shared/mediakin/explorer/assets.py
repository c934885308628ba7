"""The explorer's modules and style, which the report and the web app both start from."""

import base64
import hashlib
from pathlib import Path

STATIC = Path(__file__).with_name("static")


def joined_styles(*folders: Path) -> str:
    """Those of each folder's styles/, in the order of their names."""
    paths = (path for folder in folders for path in sorted(folder.glob("styles/*.css")))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def explorer_modules() -> dict[str, bytes]:
    """By the name under which each is imported."""
    return {
        f"explorer/{path.relative_to(STATIC).as_posix()}": path.read_bytes()
        for path in sorted(STATIC.rglob("*.js"))
    }


def policy_hash(content: str) -> str:
    """How a content security policy names an inline script or style."""
    return "sha256-" + base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
