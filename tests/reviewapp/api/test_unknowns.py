import pytest

from tests.support.tokens import api_client

UNKNOWNS = "/api/v1/projects/shop/unknowns"


@pytest.fixture
def api(desk):
    desk.scan(unknowns=[{"type": "needs_context", "assertion": f"Who calls {p}?", "path": p} for p in "abc"])
    return api_client(desk.project)


def test_a_cursor_leads_through_every_row_once(api):
    first = api.get(UNKNOWNS, {"limit": 2}).json()
    second = api.get(UNKNOWNS, {"limit": 2, "cursor": first["next_cursor"]}).json()
    assert sorted(item["path"] for item in first["items"] + second["items"]) == ["a", "b", "c"]
    assert (len(first["items"]), second["next_cursor"]) == (2, None)


def test_a_full_last_page_has_no_cursor(api):
    assert api.get(UNKNOWNS, {"limit": 3}).json()["next_cursor"] is None


@pytest.mark.parametrize("query", [{"cursor": "x"}, {"cursor": "9" * 40}, {"limit": 0}, {"limit": 501}, {"state": "x"}])
def test_a_bad_parameter_is_named(api, query):
    response = api.get(UNKNOWNS, query)
    assert response.status_code == 400
    assert next(iter(query)) in response.json()["detail"]


def test_one_unknown_is_read_by_its_id(api):
    listed = api.get(UNKNOWNS).json()["items"][0]
    assert api.get(f"{UNKNOWNS}/{listed['id']}").json() == listed
    assert api.get(f"{UNKNOWNS}/{'9' * 30}").status_code == 404


def test_the_description_needs_no_token_and_the_data_does(client, db):
    assert "/api/v1/projects/{slug}/unknowns" in client.get("/api/v1/openapi.json").json()["paths"]
    assert client.get(UNKNOWNS).status_code == 401
