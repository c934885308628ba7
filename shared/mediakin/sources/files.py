"""Opening a listed file, and what a file's name suggests."""

import re
from pathlib import Path
from typing import BinaryIO

from mediakin.medium import MEDIUM_BY_EXTENSION, Medium
from mediakin.pipeline.task import Task
from mediakin.web.seeds import FileRef

DOCUMENTS = {"pdf", "docx", "doc", "pptx", "ppt", "odt", "odp", "rtf", "epub", "eml", "msg"}
PAGES = {"html", "htm", "xhtml"}
SUBTITLES = {"srt", "vtt", "ass", "ssa"}

# `scan.001` and `version 1.2` have none. yt-dlp writes `.description`.
_EXTENSION = re.compile(r"(?<=[^/])\.((?=\d*[a-z])[a-z0-9]{1,8}|description)\Z", re.IGNORECASE)
_TAR = re.compile(r"\.(?:tar(?:\.(?:gz|bz2|xz|zst))?|tgz|tbz2?|txz)\Z", re.IGNORECASE)
_README = re.compile(r"(?:.*/)?(?:readme|licen[cs]e|copying|citation)(?:\.(?:md|txt|cff))?", re.I)
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


def stem(name: str) -> str:
    return _EXTENSION.sub("", name)


def extension(name: str) -> str:
    match = _EXTENSION.search(name)
    return match[1].lower() if match else ""


def named_medium(name: str) -> Medium | None:
    return MEDIUM_BY_EXTENSION.get(extension(name))


def is_tar(name: str) -> bool:
    return bool(_TAR.search(name))


def is_readme(name: str) -> bool:
    return bool(_README.fullmatch(name))


def as_reason(error: Exception, source: str) -> str:
    """Why a table could not be read, as skipped.csv words it after the table's name."""
    message = str(error).removeprefix(f"Cannot read {source} as a table: it ")
    return message.removeprefix(f"{source} ").removesuffix(".")


def is_html(name: str, head: bytes) -> bool:
    return extension(name) in PAGES or bool(_HTML_START.match(head.decode("utf-8-sig", "replace")))


def open_listed(task: Task, file: FileRef) -> BinaryIO:
    """Open a file on whose content the listing depends."""
    if file.path:
        task.depend_on(Path(file.path))
    return file.open(task.job.work)
