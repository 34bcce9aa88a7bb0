import pytest

from findings.upkeep.audit import audit_project


@pytest.fixture
def audited(desk):
    """The audit finds nothing once the test has ended."""
    yield
    assert audit_project(desk.project) == []
