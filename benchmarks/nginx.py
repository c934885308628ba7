"""Debian's documentation sites, served by nginx on loopback."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.services import free_port, listens
from tests.support.waiting import wait_until

SITES = {
    "gimp-help-en": Path("/usr/share/gimp/2.0/help/en"),
    "python-sklearn-doc": Path("/usr/share/doc/python-sklearn-doc/html"),
}

_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    include /etc/nginx/mime.types;
    log_format statuses '$status $uri';
    access_log access.log statuses;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root {root}; }}
}}
"""


@contextmanager
def serving(site: str) -> Iterator[tuple[str, Path]]:
    """The site's URL, and a log with each response's status and path."""
    if not SITES[site].is_dir():
        raise SystemExit(f"Install the site first: apt-get install nginx {site}")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        configuration = Path(folder, "nginx.conf")
        configuration.write_text(_CONFIGURATION.format(port=port, root=SITES[site]))
        with subprocess.Popen(
            ["nginx", "-p", folder, "-e", "error.log", "-c", configuration]
        ) as run:
            try:
                wait_until(lambda: listens(port))
                yield f"http://127.0.0.1:{port}/", Path(folder, "access.log")
            finally:
                run.terminate()
