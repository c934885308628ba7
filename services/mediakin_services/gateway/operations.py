"""The gateway's own condition."""

from typing import Literal, TypedDict

from fastapi import APIRouter, HTTPException, Response

from mediakin.errors import MediakinError
from mediakin.protocol import Limits
from mediakin_services.gateway.context import Gateway
from mediakin_services.gateway.schema import reply, returns
from mediakin_services.jobs.backend import ServiceLoad

router = APIRouter(tags=["operations"])


class Health(TypedDict):
    status: Literal["ok"]


@router.get("/api/services", **returns(list[ServiceLoad]))
def services(gateway: Gateway) -> Response:
    """Each service's workers, and its waiting and running units."""
    return reply(gateway.backend.services())


@router.get("/api/limits", **returns(Limits))
def limits(gateway: Gateway) -> Response:
    """The limits on uploads and jobs."""
    return reply(gateway.limits)


@router.get("/metrics", **returns("text/plain"))
def metrics(gateway: Gateway) -> Response:
    """Metrics for Prometheus."""
    return Response(gateway.backend.metrics(), media_type="text/plain; version=0.0.4")


@router.get("/healthz", openapi_extra={"security": []}, **returns(Health))
async def health() -> Response:
    """Whether the gateway is up. Needs no token."""
    return reply(Health(status="ok"))


@router.get("/readyz", openapi_extra={"security": []}, **returns(Health))
def readiness(gateway: Gateway) -> Response:
    """Whether the gateway's store and broker answer; 503 if not. Needs no token."""
    gateway.registry.active()
    try:
        gateway.backend.check_ready()
    except MediakinError as error:
        raise HTTPException(503, str(error)) from error
    return reply(Health(status="ok"))
