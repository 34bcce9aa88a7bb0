"""The demo: fictional WordPress plugins and a run file, which go through the real import."""

from pathlib import Path

from django.contrib.auth.models import User

from findings.importing.import_report import import_report
from findings.models import Project
from findings.projects.actions.accounts import add_user, operator
from findings.projects.actions.projects import create_project
from findings.vocabulary import MemberRole
from verifier.errors import BadInput
from verifier.readers import read_report
from verifier.sources import open_source

SLUG = "demo"
NAME = "Demo: fictional plugins"
PEOPLE = {"demo-reviewer": MemberRole.REVIEWER, "demo-approver": MemberRole.APPROVER}
FOLDER = Path(__file__).parent


def load_demo() -> list[User]:
    """Returns the demo's users. Loading it again changes nothing, and keeps what was decided."""
    project = Project.objects.filter(slug=SLUG).first() or create_project(SLUG, by=operator(), name=NAME)
    report = read_report(FOLDER / "run.json")
    if project.runs.exists() and not project.runs.filter(tool=report.runs[0].tool.name).exists():
        raise BadInput(f"A project of your own is called {SLUG}, so the demo cannot be loaded. Leave out --demo.")
    with open_source(FOLDER / "source") as source:
        import_report(project, report, source)
    return [User.objects.filter(username=name).first() or add_user(name, SLUG, role) for name, role in PEOPLE.items()]
