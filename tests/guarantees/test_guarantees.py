"""Runs the state machine. `PROOFDESK_TEST_STEPS=100000` makes it a long run with a new seed each time."""

import os

from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.guarantees.machine import Machine
from tests.guarantees.no_lost_work import NoLostWork
from tests.guarantees.proof import NothingWithoutProof
from tests.guarantees.seen import PublishedAsSeen

GUARANTEES = [NothingWithoutProof, PublishedAsSeen, NoLostWork]
LONG_RUN = int(os.environ.get("PROOFDESK_TEST_STEPS", 0))
STEPS_PER_PROJECT = 40


def run(desk, guarantees, steps):
    """A failure is not shrunk, which would take many minutes. Hypothesis prints the steps that led to it."""
    chosen = settings(
        max_examples=steps // STEPS_PER_PROJECT,
        stateful_step_count=STEPS_PER_PROJECT,
        derandomize=not LONG_RUN,
        phases=[Phase.generate],
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(lambda: Machine(desk, guarantees), settings=chosen, _min_steps=STEPS_PER_PROJECT)


def test_the_guarantees_hold_whatever_people_do_in_whatever_order(desk):
    run(desk, GUARANTEES, LONG_RUN or 240)
