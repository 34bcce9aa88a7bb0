"""Pages that need no account. Each starts from `public_project` and `unembargoed`, and never loads a finding."""

import re

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import linebreaks
from django.views.decorators.http import require_safe

from findings.errors import NotFound
from findings.publishing.exports import sentences
from findings.publishing.exports.entries import published_entries
from findings.publishing.exports.identifiers import advisory_url
from findings.publishing.exports.selection import ExportSelection
from findings.publishing.publication_queries import CHANGED, public_project, unembargoed
from findings.vocabulary import FindingState
from reviewapp.absolute_urls import absolute_url
from reviewapp.exporting import FORMATS
from reviewapp.exporting.download import download
from reviewapp.pages.publishing.presenters.advisory import advisory_context
from reviewapp.pages.publishing.presenters.listing import PAGE_SIZE, publication_page
from verifier.markdown.to_html import to_html
from verifier.text import isolated, visible_in_prose

_PUBLIC_FORMATS = {name: FORMATS[name] for name in ("html", "markdown", "json", "osv")}


@login_not_required
@require_safe
def advisories(request: HttpRequest, slug: str) -> HttpResponse:
    project = public_project(slug)
    context = {"project": project, "listed": publication_page(project, unembargoed(project), request)}
    return render(request, "publishing/public_list.html", context)


@login_not_required
@require_safe
def advisory(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    project = public_project(slug)
    if not (found := published_entries(project, unembargoed(project).filter(number=number), public=True)):
        raise NotFound
    return render(
        request,
        "publishing/public.html",
        {**advisory_context(found[0]), "project": project, "formats": _PUBLIC_FORMATS},
    )


@login_not_required
@require_safe
def advisory_file(request: HttpRequest, slug: str, number: int, name: str) -> StreamingHttpResponse:
    project = public_project(slug)
    if name not in _PUBLIC_FORMATS:
        raise NotFound
    return download(ExportSelection(project, public=True, numbers=(number,)), name)


@login_not_required
@require_safe
def feed(request: HttpRequest, slug: str) -> HttpResponse:
    """Ordered by last change, so that a correction to an old advisory reaches the feed's readers."""
    project = public_project(slug)
    latest = unembargoed(project).annotate(changed=CHANGED).order_by("-changed", "-number")[:PAGE_SIZE]
    page, own = absolute_url("public-advisories", slug), absolute_url("public-feed", slug)
    atom = Atom1Feed(
        _xml_safe(f"{project.name}: security advisories"), page, "", author_name=_xml_safe(project.name), feed_url=own
    )
    for entry in published_entries(project, latest, public=True):
        assert entry.publication
        mark = "" if entry.state is FindingState.PUBLISHED else f" ({entry.state})"
        notices = map(str, sentences.notices(entry))
        before = [*notices, f"{entry.severity.label}. {sentences.confirmation(entry.advisory)}."]
        after = [f"{label}: {text}" for label, text in (("CVE", entry.cve), *sentences.disclosure(entry)) if text]
        atom.add_item(
            _xml_safe(f"{entry.name}{mark}: {isolated(entry.advisory.title)}"),
            advisory_url(entry),
            _xml_safe(
                _paragraphs(before) + to_html(entry.advisory.summary) + _paragraphs(after)
            ),  # A reader takes the summary as HTML.
            unique_id=advisory_url(entry),
            pubdate=entry.publication.at,
            updateddate=vars(entry.publication)["changed"],
        )
    return HttpResponse(atom.writeString("utf-8"), content_type=atom.content_type)


def _paragraphs(texts: list[str]) -> str:
    return "".join(linebreaks(_xml_safe(text), autoescape=True) + "\n" for text in texts)


def _xml_safe(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", visible_in_prose(text))


urlpatterns = [
    path("advisories/<slug:slug>/", advisories, name="public-advisories"),
    path("advisories/<slug:slug>/feed.xml", feed, name="public-feed"),
    path("advisories/<slug:slug>/<int:number>/", advisory, name="public-advisory"),
    path("advisories/<slug:slug>/<int:number>/<slug:name>", advisory_file, name="public-advisory-file"),
]
