from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from findings.errors import Forbidden, Refused, StaleVersion
from findings.importing.options import ImportOptions
from findings.merging.actions.merge import merge
from findings.merging.actions.split import split
from findings.merging.plan import MergePlan
from findings.models import Finding
from findings.projects.actions.profiles import allow_projects
from findings.projects.actions.projects import create_project
from findings.triage.actions.undo import undo
from tests.support.queues import file, note, titles


@pytest.fixture
def three(desk):
    """A, B and C, of the tools a, b and c, on one line."""
    return [file(desk, note(name, "a.py"), tool=name.lower())[name] for name in "ABC"]


def story(finding):
    return list(finding.events.order_by("id").values_list("summary", flat=True))


def test_a_merged_finding_leaves_the_queue_and_both_histories_stay(desk, three):
    a, b, _ = three
    desk.reject(b)
    desk.act(merge, b, other=a.pk, seen=MergePlan(desk.case(b), desk.case(a)).digest)
    assert titles(desk, state="all") == ["A", "C"]
    desk.act(split, b, other=a.pk)
    assert (titles(desk, state="all"), b.state) == (["A", "B", "C"], "rejected")
    assert story(b) == ["rejected it: not shown by the code", f"merged it into #{a.pk} of a", f"split it off #{a.pk}"]
    assert story(a) == [f"merged #{b.pk} of b into it", f"split #{b.pk} off it"]


def test_a_merged_finding_is_decided_at_its_head(desk, three):
    a, b, _ = three
    desk.act(merge, b, other=a.pk)
    with pytest.raises(Refused, match="Decide there"):
        desk.reject(b)
    assert desk.reject(a)


def test_a_merge_needs_a_reviewer_the_current_version_and_another_finding_of_the_project(desk, three):
    a, b, _ = three
    with pytest.raises(Forbidden):
        desk.act(merge, b, "tester", other=a.pk)
    with pytest.raises(StaleVersion):
        merge(b.pk, by=desk.cast.reviewer, version=7, other=a.pk)
    allow_projects(desk.cast.reviewer, allowed=True)
    desk.project = create_project("blog", by=desk.cast.reviewer)
    for other in (b.pk, file(desk, note("Foreign", "a.py"))["Foreign"].pk, 10**30):
        with pytest.raises(Refused, match="no other finding of this project"):
            desk.act(merge, b, other=other)


def test_merges_make_no_chain_and_no_ring(desk, three):
    a, b, c = three
    desk.act(merge, b, other=a.pk)
    for finding, other, why in ((c, b, "itself merged"), (a, b, "itself merged"), (a, c, "split them first")):
        with pytest.raises(Refused, match=why):
            desk.act(merge, finding, other=other.pk)
    desk.act(merge, c, other=a.pk)
    assert (titles(desk), len(story(c))) == (["A"], 1)


def test_undoing_a_merge_brings_the_finding_back_and_says_so_on_both(desk, three):
    a, b, _ = three
    desk.act(merge, b, other=a.pk)
    desk.act(undo, b)
    assert titles(desk) == ["A", "B", "C"]
    assert story(a)[-1] == f"split #{b.pk} off it"


def test_undoing_a_split_makes_no_ring(desk, three):
    a, b, _ = three
    desk.act(merge, b, other=a.pk)
    desk.act(split, b, other=a.pk)
    desk.act(merge, a, other=b.pk)
    with pytest.raises(Refused, match="can be undone"):
        desk.act(undo, b)
    assert titles(desk) == ["B", "C"]


def test_undoing_a_split_merges_again_but_makes_no_chain(desk, three):
    a, b, c = three
    desk.act(merge, b, other=a.pk)
    desk.act(split, b, other=a.pk)
    desk.act(merge, a, other=c.pk)
    with pytest.raises(Refused, match="itself merged"):
        desk.act(undo, b)
    desk.act(undo, a)
    desk.act(undo, b)
    assert titles(desk) == ["A", "C"]


def test_a_head_that_is_gone_stays_in_the_queue_while_a_merged_finding_is_reported(desk, three):
    a, b, _ = three
    desk.act(merge, b, other=a.pk)
    file(desk, tool="a", options=ImportOptions(full=True))
    assert titles(desk) == ["A", "C"]
    file(desk, tool="b", options=ImportOptions(full=True))
    assert titles(desk) == ["C"]
    file(desk, note("B", "a.py"), tool="b")
    assert titles(desk) == ["A", "C"]
    desk.act(split, b, other=a.pk)
    assert titles(desk) == ["B", "C"]


def test_a_merge_does_not_wait_for_a_finding_that_somebody_holds(transactional_db, desk, three):
    a, b, _ = three

    def merging():
        try:
            return desk.act(merge, b, other=a.pk)
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads, transaction.atomic():
        Finding.objects.select_for_update(no_key=True).get(pk=a.pk)
        assert "right now" in str(threads.submit(merging).exception(timeout=20))
    assert desk.act(merge, b, other=a.pk)
