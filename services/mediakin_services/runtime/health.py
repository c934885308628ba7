"""A container's health check: it passes while a worker of this host sends heartbeats."""

import socket
import sys

from mediakin.settings import from_environment
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.runtime.ledger import Ledger
from mediakin_services.runtime.settings import RuntimeSettings, broker_url

if __name__ == "__main__":
    ledger = Ledger(broker_url(from_environment(ServiceSettings)), RuntimeSettings().lease_seconds)
    if not any(offer.host == socket.gethostname() for offer in ledger.offers()):
        sys.exit("No worker of this host is known to Redis.")
