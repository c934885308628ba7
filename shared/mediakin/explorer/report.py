"""report.html: the explorer and a snapshot of a result, in one file that needs no network."""

import hashlib
from html import escape
from string import Template

import msgspec

from mediakin.explorer.assets import STATIC, inlined_modules, joined_styles, policy_hash
from mediakin.explorer.snapshot import take_snapshot
from mediakin.result.files import ResultFiles
from mediakin.result.paths import REPORT
from mediakin.storage.store import Store


def write_report(result: Store) -> None:
    result.write(REPORT, render_report(ResultFiles(result)).encode())


def render_report(result: ResultFiles) -> str:
    snapshot = take_snapshot(result)
    encoded, style = msgspec.json.encode(snapshot), joined_styles(STATIC)
    modules = inlined_modules("explorer", STATIC)
    return Template((STATIC / "template.html").read_text(encoding="utf-8")).substitute(
        title=escape(snapshot.overview.title),
        style=style,
        style_hash=policy_hash(style),
        import_map=msgspec.json.encode({"imports": modules}).decode(),
        # Unlike a hash, a nonce passes on to imported modules. No data can hold its own digest.
        nonce=hashlib.sha256(encoded).hexdigest(),
        clusters="".join(
            f"<li>{escape(cluster.name)}: {cluster.size:,}</li>" for cluster in result.clusters
        ),
        # With no "<" in it, nothing in the data can end its element or open a comment.
        snapshot=encoded.decode().replace("<", "\\u003c"),
    )
