"""What every page of the Source tab shares: which source it shows, its tree, its links and the tray."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.functional import cached_property

from findings.access import ProjectAccess, access_finding, access_project
from findings.errors import NotFound, Refused
from findings.evidence.case import FindingCase
from findings.models import PinnedSource, Run
from findings.source.file_lists import listing_of
from findings.source.index.on_demand import WantedIndex, want_index
from findings.source.latest import latest_source_run
from findings.source.read_files import revision_of
from findings.triage.workflow import allows
from findings.vocabulary import Action, MemberRole
from reviewapp.http import SignedInRequest, whole_number
from reviewapp.pages.source.presenters.tree import Entry, Folder, crumbs_of, folder_of
from reviewapp.pages.source.tray import Tray
from verifier.masking.file_kinds import holds_credentials
from verifier.vocabulary import Role

_DEEPEST_OPENED = 30


class NoSource(NotFound):
    """There is no pinned source to show."""


@dataclass
class SourcePage:
    request: SignedInRequest
    access: ProjectAccess
    run: Run
    case: FindingCase | None = None  # The finding that the person came from.

    roles = list(Role)

    @classmethod
    def requested(cls, request: SignedInRequest, slug: str) -> "SourcePage":
        """Of `?finding=`, or of `?run=`, or else the main branch's latest source."""
        if finding_id := whole_number(request.GET.get("finding")):
            access, finding = access_finding(request.user, finding_id)
            if access.project.slug != slug:
                raise NotFound
            return cls.of_finding(request, access.require(MemberRole.TESTER), FindingCase(finding))
        access = access_project(request.user, slug, MemberRole.TESTER)
        if "run" in request.GET:
            return cls(request, access, run_with_source(access, request.GET["run"]))
        if (run := latest_source_run(access.project)) is None:
            raise NoSource("The main branch has no pinned source yet.")
        return cls(request, access, run)

    @classmethod
    def of_finding(cls, request: SignedInRequest, access: ProjectAccess, case: FindingCase) -> "SourcePage":
        if (run := revision_of(case)) is None:
            raise Refused("This finding's run came without source.")
        return cls(request, access, run, case)

    @property
    def context(self) -> dict[str, object]:
        return {"access": self.access, "source": self, "finding": self.case.finding if self.case else None}

    @property
    def pinned(self) -> PinnedSource:
        assert self.run.source
        return self.run.source

    @cached_property
    def wanted(self) -> WantedIndex:
        return want_index(self.access.project, self.pinned)

    @cached_property
    def paths(self) -> list[str]:
        """Until it is indexed, also the names of files that git ignores."""
        if index := self.wanted.ready:
            return index.tree.paths
        return [path for path in listing_of(self.pinned) if not holds_credentials(path)]

    @cached_property
    def path(self) -> str:
        return self.request.GET.get("path", "")

    @property
    def tree(self) -> Folder:
        return folder_of(self.paths, "", self.path if self.path.count("/") < _DEEPEST_OPENED else "")

    @property
    def crumbs(self) -> list[Entry]:
        return crumbs_of(self.path)

    @cached_property
    def kept(self) -> tuple[str, int] | None:
        """The parameter by which a link stays in this source. The latest needs none."""
        if self.case:
            return "finding", self.case.finding.pk
        return ("run", self.run.pk) if "run" in self.request.GET else None

    @cached_property
    def urls(self) -> dict[str, str]:
        """By name, each ready for a further parameter."""
        root, query = (
            reverse("source", args=[self.access.project.slug]),
            "?{}={}&".format(*self.kept) if self.kept else "?",
        )
        urls = {name: f"{root}{name}/{query}" for name in ("file", "find", "folder", "symbol", "progress")}
        if self.case:
            urls |= {name: f"{reverse(name, args=[self.case.finding.pk])}?" for name in ("file", "follow")}
        return urls | {"root": root + query, "changes": f"{root}changes/?run={self.run.pk}&"}

    @cached_property
    def can_cite(self) -> bool:
        return self.case is not None and allows(Action.ADD_EXHIBIT, self.access.role, self.case.finding)

    @cached_property
    def tray(self) -> Tray | None:
        return Tray(self.request, self.access.project) if self.access.can_review and not self.case else None


def run_with_source(access: ProjectAccess, given: str | None) -> Run:
    runs = access.project.runs.filter(source__isnull=False).select_related("source").defer("files", "warnings")
    if (run := runs.filter(pk=whole_number(given)).first()) is None:
        raise NotFound("This project has no such run with a source. It may have been set aside.")
    return run
