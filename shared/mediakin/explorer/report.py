"""report.html: the explorer and a snapshot of a result, in one file that needs no network."""

import base64
import hashlib
from html import escape
from importlib.resources import files
from string import Template

import msgspec

from mediakin.explorer.snapshot import take_snapshot
from mediakin.result.reader import Result

STYLES = ("base.css", "overview.css", "objects.css")
# Joined into one module, so each file sees the names that the others declare.
SCRIPTS = (
    "dom.js",
    "words.js",
    "clusters.js",
    "previews.js",
    "details.js",
    "gallery.js",
    "overview.js",
    "pages.js",
    "explorer.js",
    "embedded.js",
)


def render_report(result: Result) -> str:
    snapshot = take_snapshot(result)
    style, script = _joined(*STYLES), _joined(*SCRIPTS)
    return Template(_joined("report.html")).substitute(
        title=escape(snapshot.overview.title),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        clusters="".join(
            f"<li>{escape(cluster.name)}: {cluster.size:,}</li>" for cluster in result.clusters
        ),
        # With no "<" in it, nothing in the data can end its element or open a comment.
        snapshot=msgspec.json.encode(snapshot).decode().replace("<", "\\u003c"),
    )


def _joined(*names: str) -> str:
    folder = files("mediakin.explorer") / "static"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash(content: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
