import pytest

from findings.projects.actions.projects import create_project
from tests.support.desk import SINK, claim
from tests.support.publishing import loaded
from tests.support.tokens import api_client

SHOP = "/api/v1/projects/shop"


@pytest.fixture
def api(desk):
    return api_client(desk.project, can_import=False)


def ids(api, route, **query):
    response = api.get(f"{SHOP}/{route}", query)
    assert response.status_code == 200, response.content
    return [item["id"] for item in response.json()["items"]]


def test_a_finding_has_every_field_of_the_export(api, desk):
    finding = desk.finding()
    [listed] = api.get(f"{SHOP}/findings").json()["items"]
    assert listed == api.get(f"{SHOP}/findings/{finding.pk}").json()
    assert [listed] == loaded(desk, "json")["findings"]
    assert (listed["state"], listed["verdict"], listed["exhibits"][1]["text"]) == ("open", None, SINK)


def test_findings_are_filtered_by_state_and_by_the_severity_that_stands(api, desk):
    rejected, promoted, untouched = desk.many(3, severity="low")
    desk.reject(rejected)
    desk.promote(promoted)
    assert ids(api, "findings", state="rejected") == [rejected.pk]
    assert ids(api, "findings", severity="high") == [promoted.pk]
    assert ids(api, "findings", severity="low", state="open") == [untouched.pk]


def test_findings_are_filtered_by_what_a_run_meant_for_them(api, desk):
    old = desk.finding()
    run = desk.scan(claim(), claim(id="D2", rule="R2")).runs[0]
    new = desk.project.findings.latest("id")
    assert ids(api, "findings", run=run.pk) == [old.pk, new.pk]
    assert ids(api, "findings", run=run.pk, change="new") == [new.pk]
    assert api.get(f"{SHOP}/findings", {"change": "new"}).status_code == 400


def test_a_page_of_findings_takes_a_few_queries_however_long(api, desk, django_assert_max_num_queries):
    desk.many(40)
    with django_assert_max_num_queries(6):
        assert len(ids(api, "findings")) == 40


def test_runs_come_newest_first_with_their_counts_and_gaps(api, desk):
    first = desk.scan(claim(), gaps=[{"path": "index.php", "kind": "over_budget"}]).runs[0]
    second = desk.scan(claim(), source=False, tool={"name": "other"}).runs[0]
    assert ids(api, "runs") == [second.pk, first.pk]
    assert ids(api, "runs", limit=1, cursor=second.pk) == ids(api, "runs", tool="tiny") == [first.pk]
    run = api.get(f"{SHOP}/runs/{first.pk}").json()
    assert (run["changes"], run["exhibits"], run["source_digest"]) == ({"new": 1}, {"anchored": 2}, first.source.digest)
    assert api.get(f"{SHOP}/runs/{second.pk}").json()["source_digest"] is None
    assert api.get(f"{SHOP}/runs/{first.pk}/gaps").json()["items"][0]["kind"] == "over_budget"


def test_an_id_of_another_project_is_not_found_under_ones_own(desk):
    finding, run = desk.finding(), desk.project.runs.get().pk
    other = api_client(create_project("blog", by=desk.cast.owner))
    for route in (f"findings/{finding.pk}", f"runs/{run}", f"runs/{run}/gaps", f"findings?run={run}"):
        assert other.get(f"/api/v1/projects/blog/{route}").status_code == 404
    assert other.get("/api/v1/projects/blog/findings").json() == {
        "items": [],
        "next_cursor": None,
        "embargoed_left_out": 0,
    }


@pytest.mark.parametrize(
    "path, status", [("/api/v1/", 404), (f"{SHOP}/findings/", 404), (f"{SHOP}/runs?tool=%00", 400)]
)
def test_a_wrong_address_is_answered_in_json(api, path, status):
    response = api.get(path)
    assert (response.status_code, list(response.json())) == (status, ["detail"])


def test_coverage_is_read_by_folder_and_is_null_until_a_run_states_it(api, desk):
    desk.scan(claim())
    assert api.get(f"{SHOP}/coverage").json()["figures"]["percent"] is None
    desk.scan(claim(), files=[{"path": "app/run.php", "role": "root"}])
    whole, app = (api.get(f"{SHOP}/coverage", {"folder": folder}).json() for folder in ("", "app"))
    assert (whole["figures"]["percent"], [item["name"] for item in whole["items"]]) == (33, ["app/", "index.php"])
    assert (app["figures"]["states"], app["next_cursor"]) == ({"examined": 1, "unexamined": 1}, None)
    assert api.get(f"{SHOP}/coverage", {"folder": "missing"}).status_code == 404


def test_a_publication_is_read_as_it_was_frozen(api, desk):
    publication = desk.publish(desk.finding())
    desk.scan(claim(title="Reworded later"))
    [listed] = api.get(f"{SHOP}/publications").json()["items"]
    assert listed == api.get(f"{SHOP}/publications/1").json()
    assert (listed["title"], listed["publication"]["digest"]) == (claim()["title"], publication.digest)
    assert api.get(f"{SHOP}/publications/2").status_code == 404


def test_coverage_has_no_percentage_without_a_source(api, desk):
    desk.scan(claim(), files=[{"path": "app/run.php"}], source=False)
    found = api.get(f"{SHOP}/coverage").json()
    assert [each["figures"]["percent"] for each in (found, *found["items"])] == [None, None]
