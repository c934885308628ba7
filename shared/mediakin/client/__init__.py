"""Jobs on a mediakin gateway, from Python."""

from mediakin.client.connection import GatewayError
from mediakin.client.jobs import Client
from mediakin.client.messages import JobStatus

__all__ = ["Client", "GatewayError", "JobStatus"]
