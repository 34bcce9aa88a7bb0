"""A secret that one claim gives away is masked throughout its project. Every secret here is made up."""

import json

import pytest

from findings.importing import project_masking
from findings.masking.text_fields import joined_text
from findings.models import Excerpt
from findings.reviews.redacted_source import RedactedSource
from findings.triage.actions.comment import comment
from findings.upkeep.audit import audit_project
from tests.formats.contents import rows
from tests.support.desk import ENTRY, SINK, claim, exhibit, php
from tests.support.publishing import edit
from verifier.masking.occurrences import spellings
from verifier.masking.project_secrets import is_harmless
from verifier.masking.redaction import redact
from verifier.sources import open_source

pytestmark = pytest.mark.slow

SECRET = "otter-lamp-41"


def write(desk, secret=SECRET):
    line = f"$cmd .= login( 'db', '{secret}' );"
    desk.write({"app/run.php": php({5: ENTRY, 14: line, 15: SINK}), "app/copy.php": php({3: f"retry( '{secret}' );"})})
    return line


def point_out(desk, line, **run):
    desk.scan(claim(exhibit(line, 14), title="A fixed password", cwe=[798]), tool={"name": "other"}, **run)


def tables_holding(text):
    return sorted(label for label, listed in rows().items() if text in str(listed))


@pytest.mark.parametrize("secret", [SECRET, "swordfish", "XkQpLmWzRtYv", 'a\\b"é-41'])
@pytest.mark.parametrize("earlier", [True, False])
def test_it_is_masked_in_what_came_before_and_after(desk, signed_in, secret, earlier):
    line = write(desk, secret)
    if earlier:
        point_out(desk, line)
    finding = desk.finding(claim=f"It signs in with '{secret}'.")
    comment(finding.pk, by=desk.cast.tester, reason=f"Is '{secret}' real?")
    publication = desk.publish(finding)
    if not earlier:
        point_out(desk, line)

    assert [each for each in Excerpt.objects.values_list() if secret in "".join(map(str, each))] == []
    assert finding.events.get(action="comment").reason == "Is '[REDACTED]' real?"
    tester = signed_in("tester")
    for address in (
        f"/p/shop/publications/{publication.number}/",
        f"/findings/{finding.pk}/",
        f"/findings/{finding.pk}/file/?path=app/copy.php",
    ):
        page = tester.get(address).text
        assert ("[REDACTED]" in page, secret in page) == (True, False)
    sent = RedactedSource(desk.project, open_source(desk.folder)).text("app/copy.php")
    assert sent.redacted_lines[2] == "retry( '[REDACTED]' );"
    assert audit_project(desk.project) == []


@pytest.mark.parametrize(
    ("value", "branch"),
    [("traversal", "topic"), ("application/json", ""), ("request.args", ""), ("ast.literal_eval", "")],
)
def test_neither_a_branch_nor_a_name_from_code_changes_what_people_wrote(desk, signed_in, value, branch):
    finding = desk.finding(claim=f"Send {value} to it.")
    comment(finding.pk, by=desk.cast.tester, reason=f"I sent {value} twice.")
    publication = desk.publish(finding)
    point_out(desk, write(desk, value), branch=branch)
    assert finding.events.get(action="comment").reason == f"I sent {value} twice."
    assert f"Send {value} to it." in signed_in("tester").get(f"/p/shop/publications/{publication.number}/").text


def test_a_secret_that_comes_with_a_branch_is_masked_from_then_on(desk):
    point_out(desk, write(desk), branch="topic")
    desk.scan(claim(claim=f"It signs in with {SECRET}."), branch="topic")
    assert tables_holding(SECRET) == []


def test_a_rejection_holds_and_a_known_secret_costs_no_second_search(desk, monkeypatch):
    line = write(desk)
    finding = desk.finding()
    desk.reject(finding)
    point_out(desk, line)
    monkeypatch.delattr(project_masking, "mask_everywhere")
    desk.write({"index.php": "<?php // Changed.\n"})
    point_out(desk, line)
    desk.scan(claim())
    finding.refresh_from_db()
    assert (finding.state, tables_holding(SECRET), audit_project(desk.project)) == ("rejected", [], [])


def test_a_word_in_the_lines_that_feed_another_claim_of_the_same_run_is_masked(desk):
    write(desk, "swordfish")
    desk.scan(
        claim(),
        claim(
            exhibit("retry( 'swordfish' );", 3, path="app/copy.php"),
            id="D2",
            title="Possible hardcoded password: 'swordfish'",
        ),
    )
    assert (tables_holding("swordfish"), audit_project(desk.project)) == ([], [])


def test_many_secrets_at_once_are_masked_in_what_was_stored(desk):
    write(desk)
    desk.finding()
    secrets = [SECRET, *(f"heron-{number}-lamp" for number in range(30))]
    leaks = [claim(exhibit(each, 1, path="gone.txt"), id=each[-7:]) for each in secrets]
    desk.scan(*leaks, tool={"name": "gitleaks"}, source=False)
    assert (tables_holding(SECRET), audit_project(desk.project)) == ([], [])


def test_a_word_that_the_code_uses_as_a_name_is_masked_only_in_its_own_file(desk, signed_in):
    line = write(desk, "checkout")
    desk.write({"app/run.php": php({5: ENTRY, 14: line, 15: SINK, 20: "checkout();"})})
    point_out(desk, line)
    address = f"/findings/{desk.project.findings.get().pk}/file/?path=app/"
    assert not desk.project.purges.exists()
    assert "[REDACTED]" in signed_in("tester").get(address + "run.php").text


@pytest.mark.parametrize(
    "value",
    [
        *("", "None", "password", "admin", "/tmp", "/var/run/app", "SECRET_KEY", "COLLATE", "not in", "set-password"),
        *("newPassword", "password1", "X-Api-Key", "sha256", "pbkdf2_sha256", "oauth2", "localhost", "127.0.0.1"),
        *("https://shop.test/token", "${DB_PASSWORD}", "xxxxxxxx"),
    ],
)
def test_a_common_value_is_not_masked_throughout_the_project(value):
    assert is_harmless(value)


@pytest.mark.parametrize("value", ["letmein", "hunter2", "admin123", "Passw0rd!", "XKQPLMWZRTYVBNHS", "my-secret-key"])
def test_any_other_value_is(value):
    assert not is_harmless(value)


def test_a_values_strings_are_joined_as_they_stand():
    text = 'a\\n"b"\n\x1b\r\\u0041'
    assert joined_text({"k": [text]}) == f'{{"k":["{text}"]}}'


def test_what_an_earlier_release_published_is_shown_with_todays_masks(desk, signed_in, monkeypatch):
    desk.write({"app/run.php": php({5: ENTRY, 14: "// curl -u admin:swordfish shop", 15: SINK})})
    with monkeypatch.context() as earlier:
        earlier.setattr("verifier.masking.redaction.find_secrets", lambda text, path="": [])
        finding = desk.finding()
        edit(desk, finding, proof="curl -b sid=swordfish shop")
        publication = desk.publish(finding)
    assert "findings.publication" in map(str.lower, tables_holding("swordfish"))
    page = signed_in("viewer").get(f"/p/shop/publications/{publication.number}/").text
    assert ("sid=[REDACTED]" in page, "swordfish" in page, audit_project(desk.project)) == (True, False, [])


def test_a_finding_whose_address_an_earlier_release_left_unmasked_is_still_known(desk, monkeypatch):
    found = claim({"role": "sink", "path": "https://shop.test/?sid=swordfish"})
    with monkeypatch.context() as earlier:
        earlier.setattr("verifier.masking.redaction.find_secrets", lambda text, path="": [])
        desk.scan(found, source=False)
    desk.scan(found | {"severity": "low"}, source=False)
    assert [each.path for each in desk.project.findings.all()] == ["https:/shop.test/?sid=[REDACTED]"]
    assert redact("https:/bob:heron9@shop.test/") == "https:/bob:[REDACTED]@shop.test/"


@pytest.mark.parametrize(("earlier", "many"), [(True, False), (False, True)])
@pytest.mark.parametrize(
    ("secret", "written", "template"),
    [
        (SECRET, SECRET, "Run dbtool -uapp -p@@ shop"),
        (SECRET, SECRET, "printf 'bob\\n@@' and bob%3A@@"),
        ("p@ss w0rd!/x", "p%40ss+w0rd%21%2Fx", "POST u=bob&p=@@"),
        ("p@ss&w0rd", "p%40ss%26w0rd", "GET /?p=@@"),
        ("p@ss&w0rd", "p@ss&amp;w0rd", "<b>@@</b>"),
        (SECRET, "b3R0ZXItbGFtcC00MQ", "data: @@=="),
        ("swordfish", "swordfish", "Use bob:@@ there"),
        ("swordfish", "swordfish", "Log in as bob with @@."),
        ("swordfish", "swordfish", "dbtool -p@@"),
    ],
)
def test_it_is_masked_as_a_proof_writes_it(desk, signed_in, secret, written, template, earlier, many):
    def report():
        secrets = [secret, *(f"heron-{number}-lamp" for number in range(30 * many))]
        leaks = [claim(exhibit(each, 1, path="gone.txt"), id=f"D{n}") for n, each in enumerate(secrets)]
        desk.scan(*leaks, tool={"name": "gitleaks"}, source=False)

    finding = desk.finding()
    if earlier:
        report()
    edit(desk, finding, proof=template.replace("@@", written))
    comment(finding.pk, by=desk.cast.tester, reason=template.replace("@@", written))
    publication = desk.publish(finding)
    if not earlier:
        report()
    assert finding.events.get(action="comment").reason == template.replace("@@", "[REDACTED]")
    exported = signed_in("viewer").get(f"/p/shop/export/?format=json&number={publication.number}").getvalue()
    assert json.dumps(template.replace("@@", "[REDACTED]")) in exported.decode()


@pytest.mark.parametrize("text", ["The function returns.", "login(swordfish_id)", "password = fish.swordfish()"])
def test_a_name_is_left_and_so_is_an_ordinary_word_where_no_credential_would_stand(text):
    assert redact(text, ["swordfish", "function"]) == text


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("swordfish", "echo swordfish | sudo -S"),
        ("swordfish", "| bob%swordfish |"),
        ("welcome", "Log in with welcome."),
    ],
)
def test_any_other_word_is_masked(secret, text):
    assert redact(text, [secret]) == text.replace(secret, "[REDACTED]")


@pytest.mark.parametrize(
    "written", [r"Tr0\&3\ x/y", "Tr0%25263%2520x%252Fy", "Tr0&amp;3 x&#x2F;y", r"Tr0\u00263 x\/y", "VHIwJjMgeC95Cg"]
)
def test_it_is_known_in_other_encodings(written):
    assert written in spellings(["Tr0&3 x/y"])


@pytest.mark.parametrize(
    "lines", [["ftp.login(", '    "bob",', "    host,", f'    "{SECRET}",', ")"], [f'login("{SECRET}")']]
)
@pytest.mark.parametrize("quoted", [True, False])
def test_a_reported_secret_is_found_in_a_wrapped_call_and_as_the_only_argument(desk, lines, quoted):
    desk.write({"app/ftp.py": "\n".join(lines) + "\n"})
    sink = exhibit("\n".join(lines) * quoted, 1, path="app/ftp.py") | {"end_line": len(lines)}
    desk.scan(claim(sink, cwe=[798]), claim(id="D2", claim=f"It has {SECRET} in it."))
    assert tables_holding(SECRET) == []


@pytest.mark.parametrize("secret", [SECRET, "swordfish"])
def test_a_secret_that_a_branch_reports_is_masked_in_what_was_stored(desk, secret):
    line = write(desk, secret)
    desk.finding()
    point_out(desk, line, branch="topic")
    assert tables_holding(secret) == []
