from verifier.probes.drafts import draft_probe
from verifier.probes.probe import probe_faults
from verifier.report import Endpoint

REQUEST = "POST https://shop.example/a?token=[REDACTED] HTTP/1.1\nHost: shop.example\nAuthorization: Bearer [REDACTED]"


def test_masked_values_become_variables_and_a_payload_stays_text():
    endpoint = Endpoint(address="https://shop.example/a", request=REQUEST + "\n\nq=${jndi}", observed="root:x:0")
    probe = draft_probe(endpoint, "It leaks.")
    assert (probe.method, probe.path, probe.body) == ("POST", "/a?token=${TOKEN}", "q=$${jndi}")
    assert (probe.headers, probe.reproduced_if) == ({"Authorization": "Bearer ${AUTHORIZATION}"}, "root:x:0")
    assert probe_faults(probe) == []


def test_an_echo_is_no_marker_and_a_hosts_port_has_no_probe():
    assert draft_probe(Endpoint(address="https://shop.example/?q=probe7", observed="probe7"), "").reproduced_if == ""
    assert draft_probe(Endpoint(address="192.0.2.7:22/tcp"), "") is None
