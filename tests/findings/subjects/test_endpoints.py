import pytest

from findings.access import access_project
from findings.upkeep.actions.purge_text import purge_text
from tests.findings.subjects.test_secrets import tables_holding
from tests.support.publishing import exported
from tests.support.scanners import SESSION, alert, scan, zap
from tests.verifier.readers.scanners.test_samples import FOLDER

pytestmark = pytest.mark.slow


def test_it_is_known_by_its_rule_path_and_parameter(desk):
    assert scan(desk, zap(alert(), alert("/search?q=other"), alert(parameter="page"))) == {"new": 2}
    assert scan(desk, zap(alert("/search?q=1&t=99"), alert(parameter="page"))) == {"known": 2}
    assert tables_holding(desk, SESSION) == []


def test_it_is_gone_only_after_a_scan_that_requested_its_path(desk):
    scan(desk, zap(alert()))
    assert scan(desk, zap(alert("/about", rule="10020"))) == {"new": 1, "unreported": 1}
    assert scan(desk, zap(alert("/about", rule="10020"), alert(rule="10020"))) == {"new": 1, "known": 1, "gone": 1}


def test_a_scan_that_could_not_sign_in_says_nothing_of_local_checks(desk):
    remote = (FOLDER / "hosts.nessus").read_text()
    signed_in = remote.replace("<HostProperties>", '<HostProperties><tag name="Credentialed_Scan">true</tag>')
    scan(desk, signed_in.replace("remote", "local"))
    assert scan(desk, remote.replace("<cve>CVE-2030-0002</cve>", "")) == {"known": 1, "unreported": 1}
    assert scan(desk, signed_in.replace("<cve>CVE-2030-0002</cve>", "")) == {"known": 1, "gone": 1}


def test_its_advisory_holds_the_masked_request_as_the_tools_word(desk):
    scan(desk, zap(alert()))
    desk.publish(desk.project.findings.get())
    for kind in ("markdown", "html"):
        text = exported(desk, kind, published=True)
        assert ("Cookie: sid=[REDACTED]" in text, "Proofdesk sent nothing" in text, SESSION in text) == (
            True,
            True,
            False,
        )


def test_a_purge_reaches_the_request(desk, audited):
    leaked = alert()
    leaked["instances"][0]["request-body"] = "note=Ada Lovelace lives at 12 Elm Road"
    scan(desk, zap(leaked))
    assert tables_holding(desk, "12 Elm Road")
    purge_text(access_project(desk.cast.owner, "shop"), text="lives at 12 Elm Road", reason="It is personal.")
    assert scan(desk, zap(leaked)) == {"known": 1}
    assert tables_holding(desk, "12 Elm Road") == []


def changed(found, **fields):
    found["instances"][0] |= {name.replace("_", "-"): value for name, value in fields.items()}
    return found


@pytest.mark.parametrize(
    "fields", [{"method": "GET"}, {"response_header": "HTTP/1.1 503 Down"}, {"response_header": "HTTP/1.1 302 Found"}]
)
def test_another_method_an_error_or_a_redirect_is_no_retest(desk, fields):
    scan(desk, zap(alert()))
    assert scan(desk, zap(changed(alert(rule="10020"), **fields))) == {"new": 1, "unreported": 1}


@pytest.mark.parametrize(
    ("value", "fields"),
    [
        ("b7f3Sess9a8c1d", {"param": "PHPSESSID", "evidence": "b7f3Sess9a8c1d"}),
        ("s:Ck123456.a+b", {"request_header": "Cookie: c=s%3ACk123456.a%2Bb", "response_body": "s:Ck123456.a+b"}),
        ("BasicPw99", {"request_header": "Authorization: Basic YWRtaW46QmFzaWNQdzk5", "response_body": "BasicPw99"}),
        ("otter lamp", {"response_body": '{"sessionId":"otter lamp"}'}),
        ("otter lamp", {"response_body": '<input type="password" value="otter lamp">'}),
        ("otter lamp", {"request_body": "Content-Disposition: form-data; name=new_password\r\n\r\notter lamp"}),
        ("otter lamp", {"request_body": 'Content-Disposition: form-data; name="password"\r\n\r\notter lamp\r\n--x'}),
    ],
)
def test_a_credential_is_masked_however_the_exchange_writes_it(desk, value, fields):
    scan(desk, zap(changed(alert(), **fields)))
    assert tables_holding(desk, value) == []


def test_one_that_was_found_with_two_methods_is_gone_after_both_were_tried(desk):
    def header(method):
        return changed(alert(rule="10020"), method=method)

    scan(desk, zap(changed(alert(), method="GET"), alert()))
    assert scan(desk, zap(header("GET"))) == {"new": 1, "unreported": 1}
    assert scan(desk, zap(header("GET"), header("POST"))) == {"known": 1, "gone": 1}


def test_a_cookies_name_is_not_taken_for_its_value(desk):
    scan(desk, zap(changed(alert(parameter="visitcookie"), evidence="Set-Cookie: visitcookie")))
    assert desk.case(desk.project.findings.get()).details.parameter == "visitcookie"
