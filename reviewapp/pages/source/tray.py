"""The lines that a person has gathered for a finding of their own. They wait in the session until it is filed."""

from collections.abc import Collection

from django.http import HttpRequest
from django.utils.http import urlencode

from findings.errors import Refused
from findings.models import Project, Run
from findings.source.differences import lines_in
from findings.source.file_lists import listing_of
from findings.unknowns.actions.add_manual_finding import MAX_PICKS, PickedLines
from reviewapp.pages.unknowns.forms.manual_finding import pick_parameter
from verifier import limits
from verifier.report import Lines
from verifier.vocabulary import Role


class Tray:
    def __init__(self, request: HttpRequest, project: Project) -> None:
        self._session, self._key, self._project = request.session, f"tray-{project.pk}", project
        self.run_id, stored = self._session.get(self._key, (0, []))
        self.picks = [PickedLines(Role(role), path, Lines(*lines)) for role, path, lines in stored]

    @property
    def query(self) -> str:
        """For the page that files a finding."""
        return urlencode([("pick", pick_parameter(each)) for each in self.picks])

    @property
    def has_sink(self) -> bool:
        return any(each.role is Role.SINK for each in self.picks)

    def add(self, run: Run, pick: PickedLines) -> None:
        """Lines that it holds already get the new role."""
        assert run.source
        picks = {(each.path, each.lines): each for each in [*self.picks, pick]}
        if len(picks) > MAX_PICKS:
            raise Refused(f"The tray holds {MAX_PICKS} places. More can be added on the finding's page.")
        if pick.lines.end - pick.lines.start >= limits.QUOTE_LINES:
            raise Refused(f"Pick at most {limits.QUOTE_LINES} lines at once.")
        lines = lines_in(self._project, run.source, pick.path)
        if pick.lines.end > len(lines) or not b"".join(lines[pick.lines.start - 1 : pick.lines.end]).strip():
            raise Refused(f"{pick.path} has no code at {pick.lines}.")
        if len(b"\n".join(lines[pick.lines.start - 1 : pick.lines.end]).decode()) > limits.QUOTE_CHARACTERS:
            raise Refused(
                f"{pick.path}:{pick.lines} is too long to cite: the limit is {limits.QUOTE_CHARACTERS:,} characters."
            )
        if self.picks and run.pk != self.run_id and not self._holds_the_same_files(run):
            raise Refused(
                f"The tray holds lines of run {self.run_id}'s source, which differs. File them, or remove them."
            )
        self.run_id, self.picks = run.pk, list(picks.values())
        self._save()

    def remove(self, picks: Collection[PickedLines]) -> None:
        if self.picks:
            places = {(each.path, each.lines) for each in picks}
            self.picks = [each for each in self.picks if (each.path, each.lines) not in places]
            self._save()

    def _holds_the_same_files(self, run: Run) -> bool:
        own = Run.with_set_aside.filter(project=self._project, pk=self.run_id).select_related("source").first()
        if not (own and own.source and run.source):
            return False
        return all(
            listing_of(own.source).get(each.path) == listing_of(run.source).get(each.path) for each in self.picks
        )

    def _save(self) -> None:
        self._session[self._key] = self.run_id, self.picks
