from datetime import timedelta

import pytest
from django.utils import timezone

from findings.access import access_project
from findings.errors import Forbidden, NotFound, Refused
from findings.models import Event
from findings.projects.actions.profiles import allow_projects
from findings.projects.actions.projects import create_project
from findings.queue.actions import mutes
from findings.queue.actions.mutes import lift
from findings.queue.filters import hidden_by
from tests.support.queues import file, muting, note, titles

PATHS = ["tests/a.py", "tests_old/a.py", "app/tests/a.py", "app/a.min.js", "app/a_b.py", "app/axb.py"]


@pytest.mark.parametrize(
    ("path", "hidden"),
    [
        ("tests", ["tests/a.py"]),
        ("./tests/", ["tests/a.py"]),
        ("app\\tests", ["app/tests/a.py"]),
        ("*/tests", ["tests/a.py", "app/tests/a.py"]),
        ("**/tests/**", ["tests/a.py", "app/tests/a.py"]),
        ("*.min.js", ["app/a.min.js"]),
        ("app/a_b.py", ["app/a_b.py"]),
        ("app/a", []),
        ("%", []),
    ],
)
def test_a_path_mutes_a_file_a_folder_or_a_pattern(desk, path, hidden):
    file(desk, *(note(each, each) for each in PATHS))
    made = muting(desk, path=path)
    assert titles(desk) == [each for each in PATHS if each not in hidden]
    assert titles(desk, mute=made.pk) == [each.title for each in hidden_by(made).order_by("id")] == hidden


def test_a_mute_hides_only_what_has_all_that_it_names_and_decides_nothing(desk):
    muting(desk, rule="X", path="tests", tool="tiny")
    file(desk, note("Both", "tests/a.py", rule="X"), note("Rule", "a.py", rule="X"), note("Path", "tests/b.py"))
    found = file(desk, note("Other tool", "tests/a.py", rule="X"), tool="other")
    assert titles(desk) == titles(desk, state="all") == ["Rule", "Path", "Other tool"]
    assert "Both" in titles(desk, hidden=True)
    assert (found["Both"].state, found["Both"].version, Event.objects.count()) == ("open", 1, 0)


def test_findings_come_back_when_a_mute_expires_or_is_lifted(desk):
    file(desk, note("A", rule="X"), note("B", rule="Y"))
    expiring, lifted = muting(desk, rule="X"), muting(desk, rule="Y")
    assert titles(desk) == []
    expiring.expires_at = timezone.now()
    expiring.save()
    assert titles(desk) == ["A"]
    lift(access_project(desk.cast.colleague, "shop"), lifted.pk)
    assert titles(desk) == ["A", "B"]
    assert desk.project.events.latest("id").summary == "lifted the mute of rule Y"
    with pytest.raises(Refused, match="ended already"):
        lift(access_project(desk.cast.colleague, "shop"), lifted.pk)


def test_a_mute_belongs_to_one_project_and_to_its_reviewers(desk):
    made = muting(desk, rule="X")
    with pytest.raises(Forbidden):
        muting(desk, "tester", rule="X")
    with pytest.raises(Forbidden):
        lift(access_project(desk.cast.tester, "shop"), made.pk)
    allow_projects(desk.cast.outsider, allowed=True)
    desk.project = create_project("blog", by=desk.cast.outsider)
    file(desk, note("A", rule="X"))
    assert titles(desk) == ["A"]
    with pytest.raises(NotFound):
        lift(access_project(desk.cast.outsider, "blog"), made.pk)


def test_a_mute_is_refused_with_its_cause(desk, monkeypatch):
    monkeypatch.setattr(mutes, "MAX_MUTES", 1)
    for fields, cause in (
        ({"tool": "tiny"}, "Name a rule"),
        ({"path": "**/*"}, "cannot hide everything"),
        ({"rule": "X", "reason": " "}, "needs a reason"),
        ({"rule": "X", "expires_at": timezone.now() - timedelta(seconds=1)}, "future"),
        ({"path": "*a*a*a*a*"}, "at most 4"),
    ):
        with pytest.raises(Refused, match=cause):
            muting(desk, **fields)
    muting(desk, path="*a*a*a*")
    with pytest.raises(Refused, match="Lift one first"):
        muting(desk, rule="X")
