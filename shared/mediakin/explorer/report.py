"""report.html: the explorer and a snapshot of a result, in one file that needs no network."""

import base64
import hashlib
from html import escape
from string import Template

import msgspec

from mediakin.explorer.assets import explorer_script, explorer_style, static_text
from mediakin.explorer.snapshot import take_snapshot
from mediakin.result.files import ResultFiles
from mediakin.result.paths import REPORT
from mediakin.storage.store import Store


def write_report(result: Store) -> None:
    result.write(REPORT, render_report(ResultFiles(result)).encode())


def render_report(result: ResultFiles) -> str:
    snapshot = take_snapshot(result)
    style, script = explorer_style(), explorer_script() + static_text("embedded.js")
    return Template(static_text("template.html")).substitute(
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


def _hash(content: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()
