"""Request bodies: bounded in size and time, and checked by msgspec."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any, TypeVar

import msgspec
from fastapi import Depends, HTTPException, Request

from mediakin.errors import MediakinError
from mediakin.protocol import MEGABYTE
from mediakin_services.gateway.schema import content_of
from mediakin_services.jobs.registry import LONGEST_UPLOAD

Message = TypeVar("Message")

# Twice what nginx allows by default, so that behind it the proxy decides.
SILENCE_SECONDS = 120


def takes(kind: object) -> dict[str, Any]:
    """For a route's `openapi_extra`. `kind` is a message's type, or a media type."""
    return {"requestBody": {"required": True, "content": content_of(kind)}}


def body_up_to(megabytes: int, too_large: str) -> Any:
    """A dependency, so that the route itself can be a plain function that runs in a thread."""

    async def read(request: Request) -> bytearray:
        return await read_body(request, megabytes, too_large)

    return Depends(read)


async def read_body(request: Request, megabytes: int, too_large: str) -> bytearray:
    limit = megabytes * MEGABYTE
    if int(request.headers.get("Content-Length", 0)) > limit:
        raise HTTPException(413, too_large)
    body = bytearray()
    async for chunk in chunks(request):
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, too_large)
    return body


async def chunks(request: Request) -> AsyncIterator[bytes]:
    """Uvicorn would wait for ever for a sender that has stalled or vanished."""
    # After that, the registry deletes the files that have come so far.
    deadline = time.monotonic() + LONGEST_UPLOAD.total_seconds()
    stream = request.stream()
    while time.monotonic() < deadline:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                chunk = await anext(stream, None)
        except TimeoutError:
            raise _timed_out(f"Nothing of the request came for {SILENCE_SECONDS:g} s") from None
        if chunk is None:
            return
        yield chunk
    raise _timed_out("The request has taken more than a day")


def _timed_out(cause: str) -> HTTPException:
    return HTTPException(408, f"{cause}. Nothing was kept: send it again.", {"Connection": "close"})


def decoded(body: bytes | bytearray, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.ValidationError as error:
        raise MediakinError(f"The request is wrong: {str(error).replace('$.', '')}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise HTTPException(400, f"The request is not JSON: {error}.") from error
