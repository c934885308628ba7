"""Whether the same stories cluster by topic, and not by format, when saved as documents.

Needs LibreOffice's `soffice`, with Writer, Impress and Calc. It has no filter for mail, which
Python's `email` package writes.
"""

import html
import mailbox
import random
import subprocess
import tempfile
from collections import defaultdict
from email.message import EmailMessage
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import mediakin
from benchmarks.corpora import argument_parser, read_labels, read_rows
from tests.support.office import NAMESPACES

# By the flat OpenDocument file from which LibreOffice saves them.
SAVED_FROM = {
    "fodt": ("docx", "doc", "odt", "rtf", "epub", "pdf"),
    "fodp": ("pptx", "ppt", "odp"),
    "fods": ("xlsx", "xls", "ods"),
}
FORMATS = ("txt", "eml", "html.eml", "mbox", *(it for kinds in SAVED_FROM.values() for it in kinds))
SLIDE = (
    '<draw:page><draw:frame xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0" '
    'svg:width="24cm" svg:height="12cm"><draw:text-box><text:p>{}</text:p></draw:text-box>'
    "</draw:frame></draw:page>"
)
ROW = (
    '<table:table-row><table:table-cell office:value-type="string"><text:p>{}</text:p>'
    "</table:table-cell></table:table-row>"
)
LAYOUTS = {
    "fodt": ("text", "{}", "<text:p>{}</text:p>"),
    "fodp": ("presentation", "{}", SLIDE),
    "fods": ("spreadsheet", '<table:table table:name="Sheet1">{}</table:table>', ROW),
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", default=["agnews", "reuters8"], metavar="CORPUS")
    parser.add_argument("--each", type=int, default=25, help="stories in each format")
    parser.add_argument("--seeds", type=int, default=3, help="how many, from 0")
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    print("| Corpus | k | By topic, plain text | By topic, documents | By format, documents |")
    print("|---|---|---|---|---|")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            compare(arguments.corpora / name, Path(scratch), arguments)


def compare(corpus, scratch, arguments):
    topics = read_labels(corpus)
    rows = random.Random(0).sample(read_rows(corpus), arguments.each * len(FORMATS))
    stories = {row["id"]: row["text"] for row in rows}
    formats = {story: FORMATS[at % len(FORMATS)] for at, story in enumerate(stories)}
    save(stories, dict.fromkeys(stories, "txt"), scratch / "plain")
    save(stories, formats, scratch / "documents")

    def scores(folder, **options):
        result = mediakin.run(scratch / folder, scratch / "out", preset=arguments.preset, **options)
        ids = [it.partition("/")[0] for it in result.ids]  # a message's id starts with its mailbox
        if result.skipped or sorted(ids) != sorted(stories):
            raise SystemExit(f"Not every story was read: {result.skipped[:3]}")
        return [
            adjusted_rand_score([by[it] for it in ids], result.labels) for by in (topics, formats)
        ]

    for label, k in (("given", len({topics[it] for it in stories})), ("found", None)):
        plain, documents = (
            np.mean([scores(folder, k=k, seed=seed) for seed in range(arguments.seeds)], axis=0)
            for folder in ("plain", "documents")
        )
        figures = " | ".join(f"{it:.3f}" for it in (plain[0], *documents))
        print(f"| {corpus.name} | {label} | {figures} |", flush=True)


def save(stories, formats, folder):
    (drafts := folder.with_name(f"{folder.name}-drafts")).mkdir()
    folder.mkdir()
    to_convert = defaultdict(list)
    for story, kind in formats.items():
        text = "".join(it for it in stories[story] if it.isprintable() or it == "\n")
        if kind == "txt":
            (folder / f"{story}.txt").write_text(text, "utf-8")
        elif kind == "mbox":
            box = mailbox.mbox(folder / f"{story}.mbox")
            box.add(message(story, text, as_html=False))
            box.close()
        elif kind.endswith("eml"):
            (folder / f"{story}.eml").write_bytes(bytes(message(story, text, kind != "eml")))
        else:
            flat = next(flat for flat, kinds in SAVED_FROM.items() if kind in kinds)
            (draft := drafts / f"{story}.{flat}").write_text(flat_document(flat, text), "utf-8")
            to_convert[kind].append(draft)
    profile = f"-env:UserInstallation={(drafts / 'profile').as_uri()}"
    for kind, files in to_convert.items():
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder]
        subprocess.run([*command, *files], check=True, capture_output=True)


def title_and_body(text):
    title, _, body = text.strip().partition("\n")
    return title, body


def flat_document(flat, text):
    """The title and the body are each a paragraph, a slide or a row."""
    kind, frame, part = LAYOUTS[flat]
    body = frame.format("".join(part.format(html.escape(it)) for it in title_and_body(text)))
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {NAMESPACES} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def message(story, text, as_html):
    made = EmailMessage()
    made["Return-Path"] = "<desk@example.org>"
    made["Received"] = "from mail.example.org by mx.example.com; Mon, 1 Jan 2024 10:00:01 +0000"
    made["From"], made["To"] = "News desk <desk@example.org>", "readers@example.com"
    made["Date"], made["Message-ID"] = "Mon, 1 Jan 2024 10:00:00 +0000", f"<{story}@example.org>"
    made["Subject"], body = title_and_body(text)
    if as_html:
        made.set_content(f"<div>{html.escape(body)}</div>", subtype="html", cte="base64")
    else:
        made.set_content(body, cte="quoted-printable")
    return made


if __name__ == "__main__":
    main()
