"""A decision holds for the code that was read: the sink, and what feeds it."""

import gc

import pytest

from findings.access import access_project
from findings.triage.actions.downgrade import downgrade
from findings.upkeep.actions.purge_text import purge_text
from findings.upkeep.audit import audit_project
from tests.findings.importing.test_reformatting import cite, without_token_hashes
from tests.findings.importing.test_rescans import now
from tests.support.desk import claim
from verifier.symbols.scopes import Scope
from verifier.vocabulary import Severity

SINK = "    os.system(cmd)"
SAFE = "def run(request):\n    cmd = 'ls'\n" + "".join(f"    step_{n}()\n" for n in range(20)) + f"{SINK}\n"
FED = SAFE.replace("'ls'", "request.args['cmd']")


def scan(desk, text):
    desk.write({"a.py": text})
    lines = [number for number, line in enumerate(text.split("\n"), 1) if line == SINK]
    return desk.scan(*(claim(cite(text, line), id=f"D{line}") for line in lines))


@pytest.fixture
def rejected(desk):
    scan(desk, SAFE)
    desk.reject(finding := desk.project.findings.get())
    yield finding
    assert list(audit_project(desk.project)) == []


@pytest.mark.parametrize(
    ("text", "shown"), [(FED, "request.args"), (SAFE.replace("def run", "def serve"), "what leads to it in serve")]
)
def test_a_new_feed_or_function_reopens_a_rejection_and_the_page_shows_it(desk, rejected, signed_in, text, shown):
    scan(desk, text)
    assert now(rejected, "state", "flag") == ("open", "evidence_changed")
    page = signed_in("reviewer").get(f"/findings/{rejected.pk}/")
    assert any(line.sign == "+" and shown in line.text for line in page.context["page"].diff)


def test_a_rating_lapses_with_the_feed_that_it_was_of(desk):
    scan(desk, SAFE)
    desk.act(downgrade, finding := desk.project.findings.get(), severity=Severity.LOW, reason="A constant.")
    scan(desk, FED)
    assert now(finding, "severity") == ("high",)


def test_a_run_that_cites_other_lines_does_not_hide_a_new_feed(desk):
    desk.write({"a.py": SAFE})
    model = {"name": "tiny", "model": "a-model"}
    desk.scan(claim(cite(SAFE, 23)), tool=model)
    desk.reject(finding := desk.project.findings.get())
    desk.write({"a.py": FED})
    desk.scan(claim(cite(FED, 21, 23)), tool=model)
    assert now(finding, "state") == ("open",)


def test_a_copy_with_the_originals_surroundings_does_not_take_its_rejection(desk):
    steps = [f"    step_{n}()" for n in range(20)]
    block = [*steps[7:10], SINK, *steps[10:13]]
    scan(desk, "\n".join(["def run(cmd):", *steps[:7], *block, *steps[13:]]))
    desk.reject(desk.project.findings.get())
    changed = [line.replace("step", "other") for line in block]
    scan(desk, "\n".join(["def run(cmd):", *steps[:7], *changed, *steps[13:], *block]))
    assert list(desk.project.findings.values_list("state", flat=True)) == ["open", "open"]


@pytest.mark.parametrize(
    ("edit", "state"), [(("'ls'", "request.body"), "open"), (("run", "serve"), "open"), (("one", "two"), "rejected")]
)
def test_what_the_first_release_stored_tells_a_new_function_or_a_feed_next_to_the_sink(desk, edit, state):
    text = f"def run(request):\n    cmd = 'ls'\n    one()\n{SINK}\n"
    with without_token_hashes():
        scan(desk, text)
    desk.reject(finding := desk.project.findings.get())
    scan(desk, text.replace(*edit))
    assert now(finding, "state") == (state,)


def test_what_feeds_a_sink_is_on_its_page_but_is_never_published_and_can_be_purged(desk, signed_in):
    scan(desk, SAFE.replace("'ls'", "'blue-heron-7'"))
    finding, client = desk.project.findings.get(), signed_in("owner")
    assert "blue-heron-7" in client.get(f"/findings/{finding.pk}/").text
    publication = desk.publish(finding, waivers={"not_alone": "Plain."})
    assert "feeds" not in str(publication.content)
    purge_text(access_project(desk.cast.owner, "shop"), text="blue-heron-7", reason="It leaked.")
    assert "blue-heron-7" not in client.get(f"/findings/{finding.pk}/").text
    assert list(audit_project(desk.project)) == []


def test_a_parsed_file_is_freed_without_the_garbage_collector(desk):
    """`proofdesk import` switches that off."""
    gc.collect()
    gc.disable()
    try:
        desk.finding()
        assert not [each for each in gc.get_objects() if type(each) is Scope]
    finally:
        gc.enable()
