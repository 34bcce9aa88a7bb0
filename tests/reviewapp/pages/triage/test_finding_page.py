import re

import pytest

from findings.models import Project
from findings.triage.actions.comment import comment
from tests.support.desk import ENTRY, SINK, VECTOR, claim, exhibit, php, verdict
from tests.support.inbox import HEADER_QUERIES

HOSTILE = "<script>alert(1)</script><img src=//x.test/a>\u202e"


def actions(page):
    return set(re.findall(r'action="/findings/\d+/([a-z-]+)/"', page))


def test_the_page_shows_the_claim_its_true_lines_the_verdict_and_what_is_missing(desk, signed_in):
    page = signed_in("viewer").get(f"/findings/{desk.load_demo()['D1'].pk}/").text
    for words in ("cited at 7, found at 107", "Verifier: supported", "An echo, not a check", "over budget"):
        assert words in page
    assert re.findall(r'class="role">(\w+)', page)[0] == "registration"


@pytest.mark.parametrize(
    ("person", "offered", "withheld"),
    [
        ("viewer", "", "promote comment dispute"),
        ("tester", "comment dispute", "promote reject strike"),
        ("reviewer", "promote reject downgrade score assign strike reopen", "publish undo"),
        ("approver", "publish", "undo"),
    ],
)
def test_each_person_gets_a_plain_form_for_what_they_may_do(desk, signed_in, person, offered, withheld):
    finding = desk.finding()
    desk.promote(finding, "colleague")
    found = actions(signed_in(person).get(f"/findings/{finding.pk}/").text)
    assert found >= set(offered.split())
    assert found.isdisjoint(withheld.split())


def test_plain_posts_take_a_finding_to_its_publication(desk, signed_in):
    finding = desk.finding()
    address = f"/findings/{finding.pk}"
    signed_in("reviewer").post(f"{address}/promote/", {"version": 1, "vector": VECTOR})
    page = signed_in("approver").post(f"{address}/publish/", {"version": 2, "seen": desk.seen(finding)}, follow=True)
    assert page.redirect_chain == [("/p/shop/publications/1/", 302)]


def test_the_rubrics_questions_build_the_vector(desk, signed_in):
    finding, client = desk.finding(), signed_in("reviewer")
    names = re.findall(r'<select name="([^"]*3[^"]*)"', client.get(f"/findings/{finding.pk}/").text)[:8]
    client.post(f"/findings/{finding.pk}/score/", {"version": 1} | dict(zip(names, "NLNNUHNN", strict=True)))
    assert desk.case(finding).finding.vector == VECTOR


def test_a_refused_form_names_the_cause_and_keeps_the_text(desk, signed_in):
    fields = {"version": 1, "severity": "critical", "reason": "My careful words"}
    response = signed_in("reviewer").post(f"/findings/{desk.finding().pk}/downgrade/", fields)
    assert response.status_code == 400
    assert "Critical is not below High" in response.text
    assert "My careful words" in response.text


def test_hostile_text_stays_text(desk, signed_in):
    desk.write({"app/run.php": php({15: f"echo '{HOSTILE}';"})})
    exhibits = [exhibit(f"echo '{HOSTILE}';") | {"note": HOSTILE}, exhibit(HOSTILE, path=HOSTILE)]
    words = dict.fromkeys(["title", "claim", "rule"], HOSTILE) | {"preconditions": [HOSTILE]}
    finding = desk.finding(*exhibits, verifications=verdict("supported", rationale=HOSTILE), **words)
    comment(finding.pk, by=desk.cast.tester, reason=HOSTILE)
    run = desk.project.runs.get().pk
    for path in (
        "/p/shop/",
        f"/p/shop/runs/{run}/",
        *(f"/findings/{finding.pk}/{p}" for p in ("", "file/?path=app/run.php")),
    ):
        response = signed_in("reviewer").get(path)
        assert "U+202E" in response.text
        assert not re.search("<script>alert|<img src=//|\u202e", response.text)
        assert "default-src 'none'" in response["Content-Security-Policy"]


def test_more_source_is_shown_only_while_its_hash_matches(desk, signed_in):
    finding, client = desk.finding(), signed_in("viewer")
    paths = [f"context/?key={desk.case(finding).stored_exhibits[1].key}", "file/?path=app/run.php"]
    assert all("$step_29" in client.get(f"/findings/{finding.pk}/{path}").text for path in paths)
    desk.write({"app/run.php": php({5: ENTRY, 15: SINK}, 31)})
    for path in paths:
        page = client.get(f"/findings/{finding.pk}/{path}").text
        assert "has changed since it was pinned" in page
        assert "$step_29" not in page


def test_the_whole_file_masks_a_secret_that_only_a_claim_gave_away(desk, signed_in):
    desk.write({"app/run.php": php({15: "connect( 'plainword' );", 25: "retry( 'plainword' );"})})
    finding = desk.finding(
        exhibit("connect( 'plainword' );"), title="Possible hardcoded password: 'plainword'", cwe=[259]
    )
    page = signed_in("viewer").get(f"/findings/{finding.pk}/file/?path=app/run.php").text
    assert "retry" in page
    assert "plainword" not in page


def test_lines_link_to_the_projects_repository(desk, signed_in):
    Project.objects.update(line_url="https://code.example.test/shop/{path}#L{line}")
    page = signed_in("viewer").get(f"/findings/{desk.finding().pk}/").text
    assert 'href="https://code.example.test/shop/app/run.php#L15"' in page


def test_no_page_of_the_daily_path_makes_more_than_12_queries(desk, signed_in, django_assert_max_num_queries):
    Project.objects.update(line_url="https://code.example.test/{path}", remediates=True)
    desk.many(60)
    gaps = [{"path": "big.php", "kind": "over_budget"}]
    (run,) = desk.scan(claim(), claim(exhibit("no();"), id="D2"), gaps=gaps).runs
    desk.scan(claim(), verifications=verdict("needs_runtime_test"), gaps=gaps, scope="tested")
    finding = desk.project.findings.latest("id")
    desk.promote(finding)
    client = signed_in("owner")
    pages = [
        "/",
        "/p/shop/",
        "/p/shop/runs/",
        f"/p/shop/runs/{run.pk}/",
        "/p/shop/settings/",
        f"/findings/{finding.pk}/",
    ]
    for path in pages:
        with django_assert_max_num_queries(12 + HEADER_QUERIES, info=path):
            assert len(client.get(path).content) < 80_000
    # Django counts the start and the end of a transaction, every post looks for purged text, and turns are renewed.
    with django_assert_max_num_queries(12 + 2 + 1 + 6):
        fields = {"version": finding.version, "gate": "proof", "reason": "It is a constant."}
        assert client.post(f"/findings/{finding.pk}/reject/", fields, headers={"HX-Request": "true"}).status_code == 200
