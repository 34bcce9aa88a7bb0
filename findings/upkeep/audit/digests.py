from collections.abc import Iterator

from findings.models import Excerpt, Project
from findings.publishing.advisory import advisory_from_json, recomputed_digest
from findings.upkeep.audit.mismatch import AuditMismatch
from verifier.excerpts import RedactedExcerpt
from verifier.published_advisory import digest_of_content


def audit_publications(project: Project) -> Iterator[AuditMismatch]:
    stored = Excerpt.objects.filter(project=project)
    for publication in project.publications.order_by("number").iterator(200):
        if (digest := recomputed_digest(publication)) != publication.digest:
            yield AuditMismatch("publication", publication.number, "digest", publication.digest, digest)
            continue
        cited = {each.exhibit.digest for each in advisory_from_json(publication.content).exhibits} - {""}
        for missing in sorted(cited - set(stored.filter(digest__in=cited).values_list("digest", flat=True))):
            yield AuditMismatch("publication", publication.number, "an excerpt", None, missing)


def audit_amendments(project: Project) -> Iterator[AuditMismatch]:
    """Each names the digest of what came before it, so one that was taken out shows too."""
    amended = project.publications.exclude(amendments=None).only("project", "number", "digest")
    for publication in amended.order_by("number").prefetch_related("amendments").iterator(200):
        basis = publication.digest
        for each in publication.amendments.all():
            name = f"{each.number} of publication {publication.number}"
            if (digest := digest_of_content(each.content)) != each.digest:
                yield AuditMismatch("amendment", name, "digest", each.digest, digest)
            elif each.content["basis"] != basis:
                yield AuditMismatch("amendment", name, "the digest before it", basis, each.content["basis"])
            basis = each.digest


def audit_excerpts(project: Project) -> Iterator[AuditMismatch]:
    """A publication's digest covers its code only through these. One that a purge changed is on that purge's record."""
    purged = {digest for listed in project.purges.values_list("excerpts", flat=True) for digest in listed}
    rows = Excerpt.objects.filter(project=project).values_list("digest", "text", "before", "after")
    for digest, *parts in rows.iterator():
        if digest not in purged and (actual := RedactedExcerpt(*parts).digest) != digest:
            yield AuditMismatch("excerpt", digest, "the digest of its text", actual, digest)
