"""Each kind of finding has its own identity, evidence, meaning of gone, and rule at the gate."""

from msgspec.structs import replace

from verifier.report import Details, Discovery, Run
from verifier.sources import Source
from verifier.subjects.base import Subject
from verifier.subjects.code import Code
from verifier.subjects.endpoint import LiveEndpoint
from verifier.subjects.package import VulnerablePackage
from verifier.subjects.secret import LeakedSecret
from verifier.subjects.written import WrittenReport

SUBJECTS: dict[str, Subject] = {
    "code": Code(),
    "written": WrittenReport(),
    "package": VulnerablePackage(),
    "secret": LeakedSecret(),
    "endpoint": LiveEndpoint(),
}


def subject_of(details: Details | None) -> Subject:
    return SUBJECTS[str(details.__struct_config__.tag) if details else "code"]


def prepared(run: Run, source: Source | None) -> Run:
    """See `Subject.prepare`. The report's order is kept."""
    by_subject: dict[Subject, list[Discovery]] = {}
    for discovery in run.discoveries:
        if discovery.details:
            by_subject.setdefault(subject_of(discovery.details), []).append(discovery)
    if not by_subject:
        return run
    kept = {each.id: each for subject, own in by_subject.items() for each in subject.prepare(own, source)}
    listed = (kept.get(each.id) if each.details else each for each in run.discoveries)
    return replace(run, discoveries=tuple(filter(None, listed)))
