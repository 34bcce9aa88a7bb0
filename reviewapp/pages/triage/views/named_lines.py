"""Where `base.py:462` in a reason leads. People write the end of a path, so it is looked up in the finding's source."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import urlencode

from findings.access import access_finding
from findings.evidence.case import FindingCase
from findings.source.read_files import files_for
from reviewapp.http import SignedInRequest, whole_number


def named_line(request: SignedInRequest, finding_id: int) -> HttpResponse:
    """The whole path wins, and then a file that the finding cites. Among several others the reader chooses."""
    access, finding = access_finding(request.user, finding_id)
    case, name = FindingCase(finding), request.GET.get("path", "").removeprefix("./")
    line = whole_number(request.GET.get("line"), 1)
    fitting = {each.path for each in files_for(case, access) if f"/{each.path}".endswith(f"/{name}")}
    cited = {each.exhibit.path for each in case.stored_exhibits}
    if len(found := fitting & {name} or fitting & cited or fitting) != 1:
        if access.can_test:
            query = urlencode({"finding": str(finding_id), "name": f"{name}:{line}"})
            return redirect(f"{reverse('source-find', args=[access.project.slug])}?{query}")
        return redirect(f"{reverse('files', args=[finding_id])}?{urlencode({'q': name})}")
    return redirect(
        f"{reverse('file', args=[finding_id])}?{urlencode({'path': found.pop(), 'line': str(line)})}#L{line}"
    )


urlpatterns = [path("findings/<int:finding_id>/line/", named_line, name="named-line")]
