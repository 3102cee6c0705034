"""Only the policy: nothing here listens or connects."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.access import Reach
from kairo.access.reach import same_origin
from kairo.errors import InvalidInputError


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost", "::1", "::ffff:127.0.0.1"])
def test_loopback_answers_to_loopback_names_only(address):
    reach = Reach.of(address, ["localhost:8501"])
    assert not reach.beyond_loopback
    assert all(map(reach.allows_host, ["localhost", "LOCALHOST.:80", "127.0.0.1:8501", "[::1]:8501"]))
    others = ["", "kairo.example", "localhost.example", "127.0.0.1.example", "192.0.2.7", "a@localhost", "*"]
    assert not any(map(reach.allows_host, others))
    assert not reach.allows_peer("192.0.2.7")


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "192.0.2.7"])
def test_any_other_address_is_beyond_loopback(address):
    reach = Reach.of(address)
    assert reach.beyond_loopback
    assert reach.allows_host("192.0.2.7:8501")
    assert not reach.allows_host("kairo.example")
    assert not {"0.0.0.0", "::", ""} & set(reach.names)


def test_a_proxys_name_counts_as_beyond_loopback():
    reach = Reach.of("127.0.0.1", ["https://Kairo.example/", "*.home.example"])
    assert reach.beyond_loopback
    assert all(map(reach.allows_host, ["kairo.example:443", "a.home.example"]))
    assert not any(map(reach.allows_host, ["a.kairo.example", "myhome.example", "*.home.example"]))


@pytest.mark.parametrize(
    ("hosts", "origins"), [(["*"], []), (["a/b"], []), ([], ["*"]), ([], ["localhost:3000"])]
)
def test_a_bad_setting_is_named(hosts, origins):
    with pytest.raises(InvalidInputError, match="KAIRO_ALLOWED_HOSTS" if hosts else "KAIRO_API_ORIGINS"):
        Reach.of("127.0.0.1", hosts, origins)


def test_another_port_is_another_origin():
    assert same_origin("http://localhost:8501", "localhost:8501")
    assert not same_origin("http://localhost:3000", "localhost:8501")


@given(st.sampled_from(["", "localhost", "127.0.0.1", "[::1]"]), st.text(max_size=12))
def test_no_host_that_ends_in_a_foreign_name_is_allowed(start, middle):
    assert not Reach().allows_host(f"{start}{middle}.example")
