from findings.case import Case
from findings.models import Event


def follow_event(case: Case, event: Event) -> None:
    """Keeps a finding's unknowns and tests in step with its decisions."""
