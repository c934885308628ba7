"""Pure functions: nothing here opens a socket."""

from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.web.addresses import is_listed, is_public

NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.192 192.168.1.1 198.18.0.1
    203.0.113.7 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 ::ffff:0:a00:1
    64:ff9b::7f00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fe80::1%eth0
    fec0::1 ff0e::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_private_and_special_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1"])
def test_public_addresses(address):
    assert is_public(address)


@given(st.ip_addresses(v=4), st.sampled_from(["::ffff:0:0", "64:ff9b::"]))
def test_an_ipv4_address_inside_an_ipv6_one_is_judged_as_itself(address, prefix):
    assert is_public(str(IPv6Address(prefix) + int(address))) == is_public(str(address))


@pytest.mark.parametrize(
    ("url", "entry", "listed"),
    [
        ("http://wiki.test:81/", "Wiki.test", True),
        ("http://wiki.test:81/", "wiki.test:81", True),
        ("http://wiki.test:82/", "wiki.test:81", False),
        ("http://wiki.test/", "wiki.test:80", True),
        ("https://wiki.test/", "wiki.test:80", False),
        ("http://a.wiki.test/", "wiki.test", False),
        ("http://[::1]:81/", "[::1]:81", True),
        ("http://xn--bcher-kva.test/", "bücher.test", True),
        ("http://wiki.test/", "wiki.test:port", False),
        ("http://wiki.test/", "", False),
    ],
)
def test_listed_hosts(url, entry, listed):
    assert is_listed(url, [entry]) is listed
