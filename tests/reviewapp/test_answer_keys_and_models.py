"""No way of asking a model sends it an answer key. The scripted model records all that it gets."""

# ruff: noqa: F401, F811  It borrows the fixtures of the page and of the command.
import json
import shutil

import pytest

from findings.models import Job, Unknown
from findings.scorecard.actions.load_key import load_key
from tests.findings.remediation.test_proposals import ask, models
from tests.reviewapp.cli.test_review import run
from tests.reviewapp.pages.reviews.test_reviews import (
    RERUN,
    REVIEW,
    VERIFY,
    send,
    server,
    start,
    unknown,
)
from tests.support import desk as imported
from tests.support.model_server import CLEAN, claim, exhibit, findings, needs_context, verdicts
from tests.support.review_trees import AUTH, LOG, SHOP, SINK
from verifier.scoring.keys import read_key

ROW = f"{LOG},4,Planted"
KEY = f"path,line,title\n{ROW}\n"
COPIES = {
    "shop/key.csv": KEY,
    "shop/answers": KEY.replace("\n", "\r\n"),
    "shop/longer.dat": f"{KEY}{AUTH},2,Planted too\n",
    "shop/key.json": json.dumps([{"path": LOG, "line": 4, "title": "Planted"}]),
}
OTHER_SHEET = {"shop/routes.csv": f"path,line,title\n{AUTH},1,A route\n"}


def curious(asked):
    if asked.kind == "verify":
        return verdicts(asked)
    if asked.root != LOG:
        return CLEAN
    return needs_context(*COPIES, *OTHER_SHEET) if asked.kind == "scan" else findings(claim(exhibit(LOG, SINK)))


def load(desk):
    load_key(desk.project, "key.csv", KEY.encode(), read_key("key.csv", KEY.encode()), by=None)


@pytest.fixture
def shop(desk, server):
    shutil.rmtree(desk.folder)
    desk.write(SHOP | COPIES | OTHER_SHEET)
    desk.scan()
    load(desk)
    server.script = curious
    yield desk
    assert [asked.root for asked in server.asked if "Planted" in json.dumps(asked.body)] == []


def test_a_review_from_the_page_sends_no_key_in_any_pass_and_sends_another_sheet(start, server):
    start(REVIEW, verifier="model-verifier", deep="on", second_looks=["refute", "who_else", "reread"])
    assert len({asked.kind for asked in server.asked}) == 7
    assert "shop/routes.csv" in server.of_kind("review")[0].files
    assert server.of_kind("review")[0].about.count("it is an answer key") == 4


def test_the_command_refuses_a_key_by_name_and_leaves_it_out_of_a_whole_review(shop, run):
    for flags in (["--root", "shop/key.csv"], ["--root", LOG, "--with", "shop/answers"]):
        result = run("review", shop.folder, *flags)
        assert (result.exit_code, "it is an answer key" in result.stderr) == (2, True)
    assert run("review", shop.folder).json["new"] == 1


def test_a_rerun_sends_no_key_that_was_asked_for_or_picked(shop, send, start, server):
    shop.scan(unknowns=[unknown(LOG, hints=list(COPIES))])
    number = Unknown.objects.get().pk
    response = send(RERUN, unknown=number, start="1", **{f"with-{number}": "shop/key.json"})
    assert (response.status_code, "it is an answer key" in response.text, Job.objects.count()) == (400, True, 0)
    start(RERUN, unknown=number)
    assert [asked.root for asked in server.asked] == [LOG]


@pytest.mark.parametrize("path", ["shop/key.csv", "shop/longer.dat"])
def test_a_finding_that_cites_a_key_is_put_to_no_verifier(shop, start, run, path):
    shop.finding(imported.exhibit(SINK, 4, path=LOG), imported.exhibit(ROW, 2, "context", path))
    on_the_page = start(VERIFY, verifier="model-verifier", least="info", limit=5).result
    for result in (on_the_page, run("verify").json):
        assert [each["why"] for each in result["unverified"]] == [f"the claim cites {path}, which is an answer key"]


@pytest.mark.parametrize("path", ["shop/key.csv", "shop/longer.dat"])
def test_a_finding_that_cites_a_key_gets_no_proposal(workshop, path):
    workshop.desk.write(COPIES)
    load(workshop.desk)
    workshop.promoted(exhibits=[*imported.claim()["exhibits"], imported.exhibit(ROW, 2, "context", path)])
    with models() as proposers:
        assert (ask(workshop, proposers)["failures"], proposers.asked) == ({"the finding cites an answer key": 1}, [])
