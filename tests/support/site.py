"""Web sites on loopback that note what they are asked, and jobs that crawl them."""

import hashlib
import mimetypes
import socketserver
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from mediakin.options import Options
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.plan import GATHER, plan
from mediakin.pipeline.task import run_unit
from mediakin.storage.store import Store
from mediakin.web.fetched import Answers
from tests.support.ingest import ingest

SESSION = "4f1c9a7e02b6d835"


@dataclass
class Reply:
    body: object = b""  # text, bytes, or an iterator of bytes that is sent as it comes
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    path: str
    headers: object
    started: float
    status: int = 0


def redirect(location, status=302, body=b"", **headers):
    return Reply(body, status, {"Location": location, **headers})


def page(title, body="", links=(), head=""):
    anchors = "".join(f'<a href="{link}">{link}</a> ' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head>"
        f"<body><nav>{anchors}</nav><p>All about {title}.</p>{body}</body></html>"
    )


class Site(socketserver.ThreadingTCPServer):
    """`routes` maps a path to a body, a Reply, or a function of the path that gives one.

    The route `*` takes every path that has no other. A Reply of status 0 is sent raw.
    """

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, routes=None, address="127.0.0.1", latency=0.0, tls=None, port=0):
        super().__init__((address, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = dict(routes or {})
        self.latency = latency
        self.host = f"{address}:{self.server_address[1]}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        self.log = []
        self.connections = 0
        self.most_at_once = 0
        self.at_once = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def verify_request(self, *_):
        self.connections += 1
        return True

    @property
    def paths(self):
        """Those asked for, in order, without robots.txt."""
        return [asked.path for asked in self.log if asked.path != "/robots.txt"]

    def reply(self, path, headers):
        fallback = None if path == "/robots.txt" else self.routes.get("*")
        found = self.routes.get(path, fallback)
        found = found(path) if callable(found) else found
        if found is None:
            return Reply("Not found", 404)
        if isinstance(found, Reply):
            return found
        body = found.encode() if isinstance(found, str) else found
        tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if headers.get("If-None-Match") == tag:
            return Reply(status=304)
        return Reply(body, headers={"ETag": tag})


class SessionSite(Site):
    """Sends a visitor without its cookie back with one, at once or by way of the page `gate`."""

    def __init__(self, *args, gate="", **kwargs):
        super().__init__(*args, **kwargs)
        self.gate = gate

    def reply(self, path, headers):
        if path == "/robots.txt" or headers.get("Cookie") == f"session={SESSION}":
            return super().reply(path, headers)
        if self.gate and not path.startswith(self.gate):
            return redirect(self.gate + path)
        return redirect(
            path.removeprefix(self.gate), **{"Set-Cookie": f"session={SESSION}; Path=/"}
        )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        site = self.server
        asked = Asked(self.path, self.headers, time.monotonic())
        with site.lock:
            site.log.append(asked)
            site.at_once += 1
            site.most_at_once = max(site.most_at_once, site.at_once)
        time.sleep(site.latency)
        reply = site.reply(self.path, self.headers)
        asked.status = reply.status
        with site.lock:
            site.at_once -= 1
        self._send(reply)

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        guessed = mimetypes.guess_type(self.path.partition("?")[0].removesuffix(".php"))[0]
        headers = {"Content-Type": guessed or "text/html"}
        if isinstance(body, bytes):
            headers["Content-Length"], body = len(body), [body]
        else:
            headers["Connection"], self.close_connection = "close", True
        if reply.status:
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


def crawl(stores, *sources, allow=(), **options):
    """Ingest with no delay. Sources may be Sites; those and the ones in `allow` may be fetched."""
    located, access = _with_access(sources, allow)
    return ingest(stores, *located, access=access, **({"delay": 0} | options))


def crawling_job(stores, *sources, allow=(), **options):
    located, access = _with_access(sources, allow)
    spec = JobSpec(tuple(located), Options(**({"delay": 0} | options)), access)
    return Job.create(Store(tempfile.mkdtemp(dir=stores)), spec)


def rounds(stores, *sources, **options):
    """As `crawl`, but gives the job after each round, and stops when the crawl does."""
    job = crawling_job(stores, *sources, **options)
    while (unit := plan(job.receipts()).ready[0]) != GATHER:
        run_unit(job.store, unit)
        if unit.stage == "schedule":
            yield job


def answers_of(stores, *sources, **options):
    *_, job = rounds(stores, *sources, **options)
    return Answers.read(job.work).pages


def _with_access(sources, allow):
    sites = [site for site in (*sources, *allow) if isinstance(site, Site)]
    names = [name for name in allow if isinstance(name, str)]
    located = [source.url if isinstance(source, Site) else source for source in sources]
    return located, Access(private_hosts=(*(site.host for site in sites), *names))


def paths_of(ingested, site):
    return sorted(page_id.removeprefix(site.url) for page_id in ingested.objects)


def reasons_of(ingested, site):
    return {row.source.removeprefix(site.url): row.reason for row in ingested.skipped}
