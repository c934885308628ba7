"""Request bodies that are read whole: bounded, and checked by msgspec."""

from typing import Any, TypeVar

import msgspec
from fastapi import Depends, HTTPException, Request

from mediakin.errors import MediakinError
from mediakin.protocol import MEGABYTE
from mediakin_services.gateway.schema import content_of

Message = TypeVar("Message")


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
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, too_large)
    return body


def decoded(body: bytearray, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.ValidationError as error:
        raise MediakinError(f"The request is wrong: {str(error).replace('$.', '')}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise HTTPException(400, f"The request is not JSON: {error}.") from error
