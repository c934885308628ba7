"""From what a client asks for to a job's spec, refusing what the job would not be allowed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from fastapi import HTTPException

from mediakin.errors import BadItemError, MediakinError
from mediakin.options import NAME_CHARACTERS, Options, checked_options, plain_label
from mediakin.pipeline.addition import plan_addition
from mediakin.pipeline.job import Access, JobSpec
from mediakin.protocol import MEGABYTE
from mediakin.storage.buckets import checked_location, refuse_outside
from mediakin.storage.store import S3
from mediakin.tables.labels import as_labels
from mediakin.web.addresses import is_listed, is_public
from mediakin.web.urls import (
    host_and_port,
    host_name,
    is_url,
    normalise,
    scheme_advice,
    without_login,
)
from mediakin.words.locations import UPLOAD
from mediakin_services.gateway.context import Context, checked_job_id
from mediakin_services.gateway.schema import schema_of
from mediakin_services.jobs.settings import ServiceSettings

MAX_REQUEST_MEGABYTES = 1
TOO_LARGE = (
    "A job's JSON may have 1,000,000 bytes. Upload a long list of URLs as a file, "
    "and give many labels as a label_column."
)


@dataclass(frozen=True, kw_only=True)
class JobRequest(Options):
    """Each source is a URL, a path under the input root, `s3://bucket/prefix` or `upload:NAME`.

    With `add_to`, the new job's result is that job's with the sources added. With `sync`, what has
    left them goes, unless it lies in one of the `unsent` files and folders.
    """

    sources: tuple[str, ...] = ()
    name: str = ""
    files_of: str = ""  # an upload or a job, whose files count as sent with this one
    encoders: tuple[str, ...] = ()  # of those in MEDIAKIN_ENCODERS
    labels: dict[str, str] = field(default_factory=dict)  # examples of categories, by id
    add_to: str | None = None
    refit: bool = False
    sync: bool = False
    unsent: tuple[str, ...] = ()


def request_schema() -> dict[str, Any]:
    example = {"sources": ["photos"], "k": 8}
    return schema_of(JobRequest) | {"additionalProperties": False, "examples": [example]}


def read_spec(content: bytes, gateway: Context) -> JobSpec:
    try:
        given = msgspec.json.decode(content, type=dict[str, Any])
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise HTTPException(400, f"The job is not a JSON object: {error}.") from error
    return checked_spec(given, gateway)


def checked_spec(given: dict[str, Any], gateway: Context) -> JobSpec:
    name, files_of = given.pop("name", ""), given.pop("files_of", "")
    if not isinstance(name, str) or len(name := plain_label(name)) > NAME_CHARACTERS:
        raise MediakinError(f"A job's name is a text of at most {NAME_CHARACTERS} characters.")
    if not isinstance(files_of, str):
        raise MediakinError("files_of must be the id of an upload or a job.")
    return msgspec.structs.replace(_work(given, gateway), name=name, files_of=files_of)


def _work(given: dict[str, Any], gateway: Context) -> JobSpec:
    sources = _pop_strings(given, "sources")
    add_to, refit = given.pop("add_to", None), given.pop("refit", False)
    if not isinstance(add_to, str | None) or not isinstance(refit, bool) or (refit and not add_to):
        raise MediakinError("add_to must be a job's id, and refit, which needs it, true or false.")
    sync = given.pop("sync", False)
    if not isinstance(sync, bool) or (sync and not add_to):
        raise MediakinError("sync needs add_to, and must be true or false.")
    unsent = _pop_strings(given, "unsent")
    encoders = _allowed_encoders(_pop_strings(given, "encoders"), gateway.settings)
    if encoders and add_to:
        raise MediakinError("An addition keeps the encoders of its result. Leave encoders out.")
    labels = _labels(given.pop("labels", {}))
    options = checked_options(given)
    access = allowed_access(gateway.settings)
    located = tuple(dict.fromkeys(locate(source, access) for source in sources))
    if add_to is None:
        return JobSpec(located, options, access, own_encoders=encoders, labels=labels)
    gateway.registry.uses.note(checked_job_id(add_to))
    options, addition = plan_addition(gateway.result(add_to).store, given, refit, bool(labels))
    addition = msgspec.structs.replace(addition, base_job=add_to, sync=sync, unsent=tuple(unsent))
    return JobSpec(located, options, access, addition, labels=labels)


def _pop_strings(given: dict[str, Any], name: str) -> list[str]:
    try:
        return msgspec.convert(given.pop(name, []), list[str])
    except msgspec.ValidationError as error:
        raise MediakinError(f"{name} must be a list of strings.") from error


def _labels(given: object) -> dict[str, str]:
    try:
        return as_labels(msgspec.convert(given, dict[str, str | None]))
    except msgspec.ValidationError as error:
        raise MediakinError("labels must be an object with a string for each id.") from error


def allowed_access(settings: ServiceSettings) -> Access:
    return Access(
        roots=(str(settings.input_root.resolve()),) if settings.input_root else (),
        private_hosts=tuple(settings.private_hosts.lower().replace(",", " ").split()),
        copy_inputs=settings.copy_inputs,
        max_zip_bytes=settings.max_unpacked_megabytes * MEGABYTE,
        max_zip_files=settings.max_upload_files,
        buckets=settings.buckets,
    )


def locate(source: str, access: Access) -> str:
    if source.startswith(UPLOAD):
        return source
    if is_url(source):
        return _allowed_url(without_login(source), access)
    if source.startswith(S3):
        return _allowed_location(checked_location(source), access)
    if not source or "://" in source:
        raise MediakinError(f"{source!r} is neither a path nor an http:// or https:// URL.")
    advice = scheme_advice(source)
    if not access.roots:
        if advice:
            raise MediakinError(advice)
        raise HTTPException(
            403,
            "This gateway reads no paths on its own machine. "
            "Upload the files, or set its MEDIAKIN_INPUT_ROOT.",
        )
    root = Path(access.roots[0])
    path = root / source
    try:
        # The same answer whether or not a path outside exists.
        if not path.resolve().is_relative_to(root):
            raise HTTPException(403, f"{source!r} is outside the gateway's MEDIAKIN_INPUT_ROOT.")
        if path.exists():
            return str(path)
    except (OSError, ValueError, RuntimeError):
        pass  # too long, not text, or a loop of links
    raise MediakinError(
        advice or f"There is no file or folder {source!r} under the gateway's input root."
    )


def _allowed_location(location: str, access: Access) -> str:
    try:
        refuse_outside(location, access.buckets)
    except BadItemError:
        raise HTTPException(
            403, f"{location!r} is outside the gateway's MEDIAKIN_INPUT_BUCKETS."
        ) from None
    return location


def _allowed_encoders(given: list[str], settings: ServiceSettings) -> tuple[str, ...]:
    """A name is only compared with the operator's list, and never looked up."""
    offered = [name.strip() for name in settings.encoders.split(",") if name.strip()]
    if refused := [name for name in given if name not in offered]:
        raise HTTPException(
            403,
            f"{refused[0]!r} is not in the gateway's MEDIAKIN_ENCODERS, which lists "
            f"{', '.join(offered) or 'none'}.",
        )
    return tuple(dict.fromkeys(given))


def _allowed_url(url: str, access: Access) -> str:
    """Refuses what is plain from the URL. The crawler judges each address that it connects to."""
    normal = normalise(url)
    if not normal:
        raise MediakinError(f"{url!r} is not a valid URL.")
    if _is_local(host_name(normal)) and not is_listed(normal, access.private_hosts):
        raise HTTPException(
            403,
            f"{host_and_port(normal)} is a private address. "
            "The gateway's operator can allow it in MEDIAKIN_PRIVATE_HOSTS.",
        )
    return url


def _is_local(host: str) -> bool:
    try:
        return not is_public(host.strip("[]"))
    except ValueError:  # a name
        return host == "localhost"
