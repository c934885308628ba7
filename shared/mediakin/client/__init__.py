"""Jobs on a mediakin gateway, from Python."""

from mediakin.client.connection import GatewayError
from mediakin.client.jobs import Client
from mediakin.protocol import JobStatus

__all__ = ["Client", "GatewayError", "JobStatus"]
