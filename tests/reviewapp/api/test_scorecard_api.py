from tests.support.scored import FILE, finding, key, on, report
from tests.support.tokens import api_client

API = "/api/v1/projects/shop"
IDEA = {"title": "Shorter", "hypothesis": "Cheaper."}


def post(client, path, **body):
    return client.post(f"{API}/{path}", body, content_type="application/json")


def test_a_token_reads_the_figures_and_the_findings_behind_them_but_no_answer(desk):
    report(desk, on(2), on(3), on(4))
    key(desk, f"path,start_line,title\n{FILE},2,\nhidden/place.php,7,The secret flaw\n")
    desk.promote(finding(desk, 2))
    client = api_client(desk.project)
    response = client.get(f"{API}/scorecard")
    (reviewer,) = response.json()["reviewers"]
    assert (reviewer["held_up"]["share"], reviewer["drift"]["share"]) == (1, None)
    assert response.json()["key"]["together"]["score"]["recall"] == {"part": 1, "whole": 2, "share": 0.5}
    assert b"hidden" not in response.content and b"secret" not in response.content
    listing = f"{API}/scorecard/findings?{reviewer['outcomes']['undecided']['query']}&limit=1"
    first = client.get(listing).json()
    second = client.get(f"{listing}&cursor={first['next_cursor']}").json()
    assert (first["items"] + second["items"], second["next_cursor"]) == ([finding(desk, n).pk for n in (3, 4)], None)


def test_a_token_opens_attaches_and_proposes_but_cannot_close(desk):
    agent = api_client(desk.project)
    assert post(agent, "experiments", **IDEA).json() == {"number": 1}
    assert post(agent, "experiments/1/runs", run=report(desk, on(2)).pk).status_code == 201
    assert post(agent, "experiments/1/runs", run=10**30).status_code == 400
    assert post(agent, "experiments/1/proposal", outcome="keep", reason="Half the tokens.").status_code == 201
    closing = {"action": "close", "outcome": "keep", "reason": "Mine."}
    assert agent.post("/p/shop/scorecard/experiments/1/", closing).status_code in (302, 403)
    read = agent.get(f"{API}/experiments/1").json()
    assert (read["status"], read["author"]) == ("open", "the token test 1")
    assert read["measurements"][0]["figures"]["Claims"]["text"] == "1"
    assert [each["number"] for each in agent.get(f"{API}/experiments?q=half").json()["items"]] == [1]
    assert b"## 1. Shorter (open)" in agent.get(f"{API}/experiments.md").content


def test_a_token_needs_the_right_to_write_and_the_right_to_read(desk):
    assert post(api_client(desk.project, can_import=False), "experiments", **IDEA).status_code == 403
    assert api_client(desk.project, can_read=False).get(f"{API}/scorecard").status_code == 403
