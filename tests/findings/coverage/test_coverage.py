import pytest

from findings.coverage import coverage, folder_totals, refresh_stale, run_history, survey_of_run, survey_of_tool
from findings.errors import NotFound
from findings.importing.options import ImportOptions
from findings.models.reviews import CoveragePage
from tests.support.desk import php

RUN, OTHER, INDEX = "app/run.php", "app/other.php", "index.php"


def files(*paths, role="root"):
    return [{"path": path, "role": role} for path in paths]


def gap(path, kind, detail=""):
    return {"path": path, "kind": kind, "detail": detail}


def states(desk, **chosen):
    survey = survey_of_tool(desk.project, **chosen)
    return [survey.state(path) for path in (RUN, OTHER, INDEX)]


def test_a_root_is_examined_its_context_is_bundled_and_the_rest_nobody_looked_at(desk):
    desk.scan(files=files(RUN) + files(OTHER, role="hint"))
    assert states(desk) == ["examined", "bundled", "unexamined"]
    assert coverage(desk.project).folder.figures.percent == 66


def test_left_out_on_purpose_and_nobody_looked_are_two_numbers(desk):
    desk.scan(files=[], gaps=[gap("app/", "excluded")])
    assert coverage(desk.project).folder.figures.states == {"excluded": 2, "unexamined": 1}


def test_a_pattern_is_a_gap_for_the_files_that_it_matches(desk):
    desk.scan(files=files(RUN), gaps=[gap("**/o*.php", "not_selected")])
    assert states(desk) == ["examined", "not_selected", "unexamined"]


def test_a_tool_that_states_no_coverage_has_no_percentage(desk):
    run = desk.scan().runs[0]
    found = coverage(desk.project)
    assert (found.overview.series[0].statement, found.folder.figures.percent) == ("not_stated", None)
    assert (found.folder.gaps, survey_of_run(run).examined(RUN)) == ([], None)


@pytest.mark.parametrize(
    ("status", "expected"),
    [("completed", ["examined", "examined", "excluded"]), ("partial", ["not_stated", "not_stated", "excluded"])],
)
def test_full_counts_all_but_the_gaps_and_only_for_a_run_that_completed(desk, status, expected):
    desk.scan(status=status, gaps=[gap(INDEX, "excluded")], options=ImportOptions(full=True))
    assert states(desk) == expected


def test_a_failed_run_reaches_nothing_and_a_failed_file_is_not_examined(desk):
    desk.scan(status="failed", files=files(INDEX))
    desk.scan(status="partial", files=files(RUN, OTHER), gaps=[gap(RUN, "failed"), gap(OTHER, "over_budget")])
    assert states(desk) == ["failed", "over_budget", "unexamined"]


@pytest.mark.parametrize("stated", [{"files": files(RUN, OTHER, INDEX)}, {"options": ImportOptions(full=True)}])
def test_a_file_has_changed_once_any_tool_pins_another_version_until_it_is_examined_again(desk, stated):
    first = desk.scan(**stated).runs[0]
    desk.write({RUN: php({}, 9)})
    desk.scan(tool={"name": "quiet"})
    assert states(desk) == states(desk, tool="tiny") == ["changed", "examined", "examined"]
    assert survey_of_run(first).examined(RUN) is True
    desk.scan(files=files(RUN))
    assert states(desk) == ["examined"] * 3


def test_depth_counts_each_tools_questions_and_not_its_repeats(desk):
    for version in "12":
        desk.scan(files=files(RUN, OTHER) + files(RUN, role="hint"), tool={"name": "tiny", "version": version})
    desk.scan(files=files(RUN), tool={"name": "second"})
    folder = coverage(desk.project, "app").folder
    assert [(entry.name, entry.figures.questions) for entry in folder.entries] == [("other.php", 1), ("run.php", 3)]
    assert (folder.figures.depth, folder.figures.asked_once) == (2, 1)


def test_a_later_run_replaces_the_gaps_and_another_branch_counts_for_nothing(desk):
    desk.scan(files=[], gaps=[gap(RUN, "failed")])
    desk.scan(files=files(INDEX))
    desk.scan(files=files(OTHER), options=ImportOptions(branch="topic"))
    assert states(desk) == ["unexamined", "unexamined", "examined"]


def test_gaps_come_most_important_first_with_those_that_name_no_file(desk, monkeypatch):
    monkeypatch.setattr(folder_totals, "LISTED_GAPS", 3)
    desk.scan(files=[], gaps=[gap(OTHER, "excluded"), gap("lost.php", "unresolved_hint"), gap(RUN, "failed", "503")])
    root = coverage(desk.project).folder
    assert ([each.path for each in root.gaps], root.gap_count) == ([RUN, "lost.php", INDEX], 4)
    assert [(each.path, each.detail) for each in coverage(desk.project, "app/").folder.gaps] == [
        (RUN, "503"),
        (OTHER, ""),
    ]


def test_a_scope_on_another_tree_has_a_picture_of_its_own(desk):
    desk.scan(files=files(RUN), scope="shop")
    desk.write({RUN: None, OTHER: None, INDEX: None, "blog/post.php": "<?php\n"})
    desk.scan(files=[], scope="blog")
    assert [each.statement for each in coverage(desk.project).overview.series] == ["listed", "other_tree"]
    assert coverage(desk.project, scope="shop").folder.figures.states == {"examined": 1, "unexamined": 2}


def test_without_source_only_the_named_files_are_known(desk):
    desk.scan(files=files(RUN), gaps=[gap(OTHER, "failed")], source=False)
    found = coverage(desk.project)
    assert (found.overview.source, found.folder.figures.files, found.folder.gaps[0].path) == ("", 2, OTHER)


def test_only_the_latest_runs_are_read_and_the_overview_says_so(desk, monkeypatch):
    monkeypatch.setattr(run_history, "MAX_RUNS_READ", 2)
    for path, capped in ((RUN, False), (OTHER, False), (INDEX, True)):
        desk.scan(files=files(path))
        assert coverage(desk.project).overview.series[0].capped is capped
    assert states(desk) == ["unexamined", "examined", "examined"]


def test_a_long_folder_has_pages_and_what_is_missing_is_not_found(desk, monkeypatch):
    monkeypatch.setattr(folder_totals, "ENTRIES_PER_PAGE", 1)
    desk.scan(files=[])
    assert [coverage(desk.project, page=page).folder.entries[0].name for page in (1, 2)] == ["app/", INDEX]
    for wrong in ({"page": 3}, {"folder": "nowhere"}, {"tool": "nothing"}):
        with pytest.raises(NotFound):
            coverage(desk.project, **wrong)


def test_the_sweep_replaces_the_summary_so_that_a_reader_only_reads(desk, django_assert_num_queries):
    for path in (RUN, OTHER):
        desk.scan(files=files(path))
        refresh_stale()
    with django_assert_num_queries(3):
        refresh_stale()
        assert coverage(desk.project).folder.figures.reached == 2
    assert CoveragePage.objects.values("as_of").distinct().count() == 1


@pytest.mark.parametrize("status", ["failed", "partial"])
def test_a_run_that_accounts_for_nothing_leaves_the_earlier_gaps(desk, status):
    desk.scan(files=files(INDEX), gaps=[gap(RUN, "over_budget", "Too large."), gap(OTHER, "excluded")])
    desk.scan(status=status)
    assert states(desk) == ["over_budget", "excluded", "examined"]
    assert coverage(desk.project).folder.gaps[0].detail == "Too large."


@pytest.mark.parametrize("path", [RUN, "app/", "**/r*.php"])
@pytest.mark.parametrize("kind", ["failed", "over_budget", "excluded"])
def test_a_gap_outweighs_the_same_runs_listing_of_the_file(desk, path, kind):
    desk.scan(files=files(RUN, INDEX), gaps=[gap(path, kind)])
    assert (states(desk)[0], coverage(desk.project).folder.figures.reached) == (kind, 1)


def test_a_file_with_an_unresolved_hint_is_examined_in_part_and_listed_as_a_gap(desk):
    desk.scan(files=files(RUN, OTHER, INDEX), gaps=[gap(RUN, "unresolved_hint", "An include.")])
    root = coverage(desk.project).folder
    assert [(each.path, each.state, each.detail) for each in root.gaps] == [(RUN, "incomplete", "An include.")]
    assert root.figures.reached == 3


@pytest.mark.parametrize("stated", [{"files": files(RUN, OTHER, INDEX)}, {"options": ImportOptions(full=True)}])
def test_a_file_in_an_old_runs_gap_does_not_become_examined_when_the_gap_is_replaced(desk, stated):
    desk.scan(gaps=[gap(RUN, "excluded")], **stated)
    desk.scan(files=[])
    assert states(desk) == ["unexamined", "examined", "examined"]


@pytest.mark.parametrize("path", [OTHER, "app/vendor/", "app/*.js"])
def test_without_source_a_gap_counts_in_its_own_folder(desk, path):
    desk.scan(files=files(RUN, "app/more.php"), gaps=[gap(path, "over_budget")], source=False)
    folder = coverage(desk.project, "app").folder
    assert (folder.figures.reached, folder.figures.files, [each.state for each in folder.gaps]) == (
        2,
        3,
        ["over_budget"],
    )
    assert coverage(desk.project).folder.gap_count == 1


@pytest.mark.parametrize(("source", "state"), [(True, "examined"), (False, "failed")])
def test_an_earlier_look_outweighs_a_later_gap_only_if_the_file_is_known_to_be_the_same(desk, source, state):
    desk.scan(files=files(RUN), source=source)
    desk.scan(files=[], gaps=[gap(RUN, "failed")], source=source)
    assert states(desk)[0] == state
