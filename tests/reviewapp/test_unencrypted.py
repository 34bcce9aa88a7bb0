"""No credential leaves this machine unencrypted. No test here connects to anything but its own loopback servers."""

import json
import runpy
import socket
from unittest import mock

import pytest
import requests
from requests.adapters import HTTPAdapter

from findings.models.outbox import Notice
from findings.outbox import deliver
from reviewapp.cli.api_client import ApiClient
from reviewapp.settings import environment
from reviewapp.settings.sign_in import single_sign_on
from reviewapp.sign_in.oidc import ProviderAdapter
from verifier.errors import BadInput
from verifier.passes.question import Endpoint
from verifier.probes.probe_file import read_probes
from verifier.probes.runner import run_probes
from verifier.probes.target import read_target
from verifier.unencrypted import needs_encryption


def mail():
    return runpy.run_path("reviewapp/settings/mail.py")


def sign_on():
    given = {"ISSUER": "http://far.invalid", "CLIENT_ID": "desk", "CLIENT_SECRET": "secret"}
    return single_sign_on({f"PROOFDESK_OIDC_{name}": value for name, value in given.items()})


def probe(target, path="/"):
    written = json.dumps({"probes": [{"path": path, "reproduced_if": "CANARY-1"}]})
    probes = read_probes("probes.json", written.encode()).probes
    with mock.patch("verifier.probes.runner._run_together", return_value=()):
        run_probes(probes, read_target(target), {"NONCE": "n0nce"})


SENDERS = {
    "own pages": (lambda: environment.base_url(None), {"PROOFDESK_BASE_URL": "http://far.invalid"}),
    "probe's variable": (lambda: probe("http://far.invalid", "/?n=${NONCE}"), {}),
    "target's password": (lambda: probe("http://me:pass@far.invalid"), {}),
    "mail": (mail, {"EMAIL_HOST": "far.invalid", "EMAIL_USE_TLS": "0"}),
    "webhook": (mail, {"PROOFDESK_WEBHOOK_URL": "http://far.invalid/hook", "PROOFDESK_WEBHOOK_SECRET": "s" * 24}),
    "token": (lambda: ApiClient("http://far.invalid", "shop", 1).close(), {"PROOFDESK_TOKEN": "pdk_x"}),
    "model key": (lambda: Endpoint("m", "http://far.invalid/v1", "key"), {}),
    "model password": (lambda: Endpoint("m", "http://me:pass@far.invalid/v1"), {}),
    "sign-on": (sign_on, {}),
    "database": (environment.database, {"DATABASE_URL": "postgres://me:pass@far.invalid/desk?sslmode=prefer"}),
    "broker": (environment.broker_url, {"CELERY_BROKER_URL": "redis://:pass@far.invalid/0"}),
}


@pytest.mark.parametrize(("set_up", "variables"), SENDERS.values(), ids=SENDERS)
def test_each_sender_refuses_another_host_before_connecting_unless_it_is_named(monkeypatch, set_up, variables):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("It tried to connect."))
    for name, value in (variables | {"PROOFDESK_UNENCRYPTED_HOSTS": "near.invalid"}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=r"to far\.invalid unencrypted"):
        set_up()
    monkeypatch.setenv("PROOFDESK_UNENCRYPTED_HOSTS", "near.invalid, FAR.invalid")
    set_up()


def test_only_loopback_is_this_machine():
    assert not any(map(needs_encryption, ["localhost", "127.0.0.1", "127.8.0.1", "::1"]))
    assert all(map(needs_encryption, ["localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", ""]))


@pytest.mark.parametrize(("host", "encrypted"), [("far.invalid", True), ("localhost", False)])
def test_mail_and_the_database_use_tls_by_default_on_another_host(monkeypatch, host, encrypted):
    monkeypatch.setenv("EMAIL_HOST", host)
    monkeypatch.setenv("DATABASE_URL", f"postgres://me:pass@{host}/desk")
    assert (mail()["EMAIL_USE_TLS"], environment.database()["OPTIONS"].get("sslmode") == "require") == (encrypted,) * 2


def test_no_mail_goes_to_a_server_without_starttls_and_no_plain_call_goes_by_a_proxy(
    cast, post_office, settings, monkeypatch
):
    settings.EMAIL_USE_TLS = True
    for to in (cast.owner, None):
        Notice.objects.create(
            key="k", project=cast.project, to=to, text='{"type": "test", "data": {"finding": {"id": 0}}}'
        )
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "other.invalid")
        deliver()
    assert post_office.collect() == ([], ["test"])
    assert "STARTTLS" in Notice.objects.get(to=cast.owner).error


def test_the_sign_on_provider_cannot_redirect_to_an_unencrypted_address(monkeypatch):
    sent = []

    def redirect(_, request, **__):
        sent.append(request.url)
        reply = requests.Response()
        reply.status_code, reply.url, reply.request = 307, request.url, request
        reply._content, reply._content_consumed, reply.headers["Location"] = b"", True, "http://far.invalid/token"
        return reply

    monkeypatch.setattr(HTTPAdapter, "send", redirect)
    with ProviderAdapter().get_requests_session() as session, pytest.raises(OSError, match="unencrypted"):
        session.post("https://id.invalid/token", data={"client_secret": "secret"})
    assert sent == ["https://id.invalid/token"]
