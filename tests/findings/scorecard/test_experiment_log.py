import pytest
from django.db import DatabaseError, transaction

from findings.errors import Forbidden, Refused
from findings.models.scorecard import Experiment, ExperimentEntry, ExperimentOutcome
from findings.scorecard.actions.attach_run import attach_run
from findings.scorecard.actions.close_experiment import close_experiment
from findings.scorecard.actions.open_experiment import open_experiment
from findings.scorecard.actions.propose_outcome import propose_outcome
from findings.scorecard.actions.void_measurement import void_measurement
from findings.scorecard.experiments import as_markdown
from findings.scorecard.experiments.locked_log import Agent
from findings.scorecard.experiments.log import experiment_history, experiments
from findings.scorecard.experiments.measurements import columns
from tests.support.scored import FILE, finding, key, on, report

AGENT = Agent("the token tuner")


def opened(desk, **fields):
    given = {"by": AGENT, "title": "A shorter prompt", "hypothesis": "Fewer invented quotes."} | fields
    return open_experiment(desk.project, **given).number


def figure(desk, name):
    return [column.measurement.figures[name].text for column in columns(experiment_history(desk.project, 1))]


def close(desk, outcome=ExperimentOutcome.KEEP, by=None, reason="It held.", number=1):
    close_experiment(desk.project, number, by=by or desk.cast.reviewer, outcome=outcome, reason=reason)


@pytest.fixture
def measured(desk):
    before = report(desk, on(2), on(3, quote="made_up();"), model="a")
    key(desk, f"path,start_line\n{FILE},2\n{FILE},4\n")
    opened(desk, baseline=before.pk)
    desk.run = report(desk, on(2), on(4), model="b")
    attach_run(desk.project, 1, desk.run.pk, by=AGENT)
    return desk


def test_runs_stand_side_by_side_and_the_one_made_after_the_key_is_marked(measured):
    assert figure(measured, "Quotes invented") == ["50% (1 of 2)", "0% (0 of 2)"]
    assert figure(measured, "Recall") == ["50% (1 of 2)", "100% (2 of 2)"]
    assert [column.measurement.after_key for column in columns(experiment_history(measured.project, 1))] == [
        False,
        True,
    ]


def test_the_hypothesis_comes_first(desk):
    earlier = report(desk, on(2))
    opened(desk)
    filed_late = report(desk, on(3), tool="slow", scanned_at="2020-01-01T00:00:00Z")
    for run in (earlier, filed_late):
        with pytest.raises(Refused, match="began before experiment 1"):
            attach_run(desk.project, 1, run.pk, by=AGENT)
    with pytest.raises(Refused, match="Say what you expect"):
        opened(desk, hypothesis=" ")


def test_figures_follow_decisions_until_the_closing_and_then_stand_still(measured):
    measured.promote(finding(measured, 4))
    close(measured)
    measured.reject(finding(measured, 2))
    assert figure(measured, "Promoted, of those decided") == ["no data", "100% (1 of 1)"]
    with pytest.raises(Refused, match="is closed"):
        close(measured, ExperimentOutcome.REJECT)


def test_an_agent_proposes_and_only_a_reviewer_closes(measured):
    propose_outcome(measured.project, 1, by=AGENT, outcome=ExperimentOutcome.KEEP, reason="Recall doubled.")
    for author in (AGENT, measured.cast.tester):
        with pytest.raises(Forbidden):
            close(measured, by=author)
    with pytest.raises(DatabaseError, match="only_a_person_closes"), transaction.atomic():
        ExperimentEntry.objects.create(experiment=Experiment.objects.get(), kind="close", outcome="keep", agent="x")
    assert experiment_history(measured.project, 1).status == "open"


@pytest.mark.parametrize("model", [Experiment, ExperimentEntry])
def test_the_log_is_append_only(measured, model):
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        model.objects.update(agent="someone else")


def test_a_voided_measurement_stays_struck_through_and_supports_no_keep(measured):
    correction = void_measurement(measured.project, 1, measured.run.pk, by=measured.cast.reviewer, reason="Wrong tree.")
    with pytest.raises(Refused, match="Correction 1 has already"):
        void_measurement(measured.project, 1, measured.run.pk, by=measured.cast.reviewer, reason="Again.")
    with pytest.raises(Refused, match="nothing to keep"):
        close(measured)
    written = "".join(as_markdown.write(measured.project))
    assert correction.number == 1
    assert "| Recall | 50% (1 of 2) | ~~100% (2 of 2)~~ |" in written
    assert f"made correction 1, which voids run {measured.run.pk}" in written


def test_a_rejected_idea_is_found_by_its_reason(desk):
    opened(desk)
    close(desk, ExperimentOutcome.REJECT, reason="It tripled the tokens.", number=opened(desk))
    searches = [("TRIPLED", ""), ("shorter", ""), ("", "reject"), ("", "open"), ("tripled zebra", "")]
    found = [[each.number for each in experiments(desk.project, *search)] for search in searches]
    assert found == [[2], [2, 1], [2], [1], []]


def test_an_agents_words_stay_text_in_the_export(desk):
    opened(desk, title="a | b", hypothesis="# Done\n\n![x](http://example.test/x.png) <img src=x>")
    written = "".join(as_markdown.write(desk.project))
    assert "\n# Done" not in written
    assert r"!\[x\](http://example.test/x.png) \<img" in written
