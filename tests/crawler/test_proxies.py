"""Every name here resolves to loopback or to nothing, and the proxy knows only loopback's ports."""

import logging
import os
import socket
import ssl
import traceback
from base64 import b64encode

import pytest
import trustme

from mediakin.errors import MediakinError
from mediakin.web.fetched import Document
from mediakin_services.crawler import politeness, routes
from tests.support.proxy import Proxy
from tests.support.site import Site, answers_of, page, redirect

PUBLIC, PRIVATE = "127.0.0.1", "127.0.0.9"  # as the tests have it
ADDRESSES = {"public.test": PUBLIC, "intranet.test": PRIVATE, PUBLIC: PUBLIC, PRIVATE: PRIVATE}
LOGIN, IN_URL = "ann:s3cr@t/é", "ann:s3cr%40t%2F%C3%A9"
SCHEMES = pytest.mark.parametrize("scheme", ["http", "https"])


@pytest.fixture(autouse=True)
def network(monkeypatch):
    resolve = socket.getaddrinfo

    def resolve_ours(host, *args, **kwargs):
        if host not in ADDRESSES:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(ADDRESSES[host], *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_ours)
    monkeypatch.setattr(routes, "is_public", PUBLIC.__eq__)
    monkeypatch.setattr(politeness, "RETRIES", 0)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def proxy(monkeypatch):
    with Proxy(login=LOGIN) as proxy:
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://{IN_URL}@{proxy.host}")
        yield proxy


@pytest.fixture
def site(scheme, tmp_path, monkeypatch):
    context = None
    if scheme == "https":
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("public.test", "remote.test").configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with Site({"/": page("home", links=["a"]), "/a": page("a")}, tls=context) as site:
        site.port = site.server_address[1]
        site.named = lambda name: f"{scheme}://{name}:{site.port}/"
        yield site


def pages(answers):
    return [url for url, answer in answers.items() if isinstance(answer, Document)]


@SCHEMES
def test_the_proxy_gets_the_checked_address_so_a_name_cannot_be_rebound(tmp_path, proxy, site):
    url = site.named("public.test")
    with Site({"*": page}) as secret:
        proxy.ports = {PUBLIC: site.port, "public.test": secret.server_address[1]}
        assert pages(answers_of(tmp_path, url)) == [url, f"{url}a"]
    assert secret.connections == 0
    assert proxy.asked == {("CONNECT", PUBLIC)}
    assert {asked.headers["Host"] for asked in site.log} == {f"public.test:{site.port}"}
    assert not any("Proxy-Authorization" in asked.headers for asked in site.log)


@SCHEMES
@pytest.mark.parametrize("permission", ["allowed host", "trusted proxy"])
def test_a_name_that_only_the_proxy_knows_needs_permission(
    tmp_path, monkeypatch, proxy, site, scheme, permission
):
    url, proxy.ports = site.named("remote.test"), {"remote.test": site.port}
    assert "(--allow-host), or with MEDIAKIN_TRUST_PROXY" in answers_of(tmp_path, url)[url].reason
    assert proxy.connections == 0
    monkeypatch.setenv("MEDIAKIN_TRUST_PROXY", str(permission == "trusted proxy"))
    allow = ["remote.test"] * (permission == "allowed host")
    assert pages(answers_of(tmp_path, url, allow=allow)) == [url, f"{url}a"]
    assert proxy.asked == {("GET" if scheme == "http" else "CONNECT", "remote.test")}
    assert not any("Proxy-Authorization" in asked.headers for asked in site.log)


@pytest.mark.parametrize("scheme", ["http"])
@pytest.mark.parametrize("trusted", ["false", "true"])
def test_a_redirect_to_a_private_address_never_reaches_the_proxy(
    tmp_path, monkeypatch, proxy, site, trusted
):
    monkeypatch.setenv("MEDIAKIN_TRUST_PROXY", trusted)
    monkeypatch.setattr(routes, "is_public", lambda _: False)
    targets = [site.named("intranet.test"), site.named(PRIVATE), f"{proxy.url}/"]
    site.routes = {f"/{number}": redirect(target) for number, target in enumerate(targets)}
    proxy.ports = dict.fromkeys(["remote.test", *ADDRESSES], site.port)
    starts = [site.named("remote.test") + number for number in "012"]
    answers = answers_of(tmp_path, *starts, allow=["remote.test"])
    assert all("has a private address" in answers[target].reason for target in targets)
    assert proxy.asked == {("GET", "remote.test")}


@pytest.mark.parametrize("scheme", ["https"])
def test_the_certificate_is_checked_against_the_name(tmp_path, monkeypatch, proxy, site):
    monkeypatch.setitem(ADDRESSES, "other.test", PUBLIC)
    url, proxy.ports = site.named("other.test"), {PUBLIC: site.port}
    assert "certificate is not trusted" in answers_of(tmp_path, url)[url].reason


@pytest.mark.parametrize("scheme", ["http"])
def test_no_proxy_goes_direct_under_the_same_check(tmp_path, monkeypatch, proxy, site):
    monkeypatch.setenv("NO_PROXY", "other.example, .test")
    public, private = site.named("public.test"), site.named("intranet.test")
    answers = answers_of(tmp_path, public, private)
    assert pages(answers) == [public, f"{public}a"]
    assert "has a private address" in answers[private].reason
    assert proxy.connections == 0


@pytest.mark.parametrize("scheme", ["http"])
def test_a_refused_tunnel_names_the_way_out_and_nothing_goes_direct(tmp_path, proxy, site):
    (answer,) = answers_of(tmp_path, site.named("public.test")).values()
    assert answer.reason.startswith("the proxy in HTTP_PROXY answered 403 Forbidden to a tunnel")
    assert "--allow-host" in answer.reason
    assert site.connections == 0


@SCHEMES
@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("http://ann:wr0ng@{}", "answered 407 Proxy Authentication Required: give its login"),
        ("ann:wr0ng@nowhere.test:3128", "cannot be reached"),
        ("http://ann:wr0ng/x@{}", "must be like"),
        ("socks5://ann:wr0ng@{}", "must be like"),
    ],
)
def test_a_failure_is_explained_without_the_login(
    tmp_path, monkeypatch, caplog, proxy, scheme, setting, reason
):
    caplog.set_level(logging.DEBUG)
    variable, url = f"{scheme.upper()}_PROXY", f"{scheme}://remote.test/"
    monkeypatch.setenv(variable, setting.format(proxy.host))
    try:
        message = answers_of(tmp_path, url, allow=["remote.test"])[url].reason
    except MediakinError as error:
        message = "".join(traceback.format_exception(error))
    assert variable in message
    assert reason in message
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (b"wr0ng", b64encode(b"ann:wr0ng")):
        assert secret not in stored + (message + caplog.text).encode()
