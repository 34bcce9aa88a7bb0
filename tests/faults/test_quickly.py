import pytest

from tests.faults import scenarios
from tests.faults.site import Site

pytestmark = pytest.mark.slow


def test_nothing_is_lost_or_done_twice_when_the_worker_the_web_process_and_postgresql_are_killed():
    with Site() as site:
        site.open(redis=None, webs=1, workers=[[]])
        scenarios.deliver_an_import_many_times(site)
        scenarios.kill_the_workers_in_an_import(site)
        scenarios.kill_the_web_processes_in_a_decision(site)
        scenarios.kill_the_database_in_an_import_and_a_decision(site)
        scenarios.nothing_is_left_over(site)
