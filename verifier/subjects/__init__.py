"""Each kind of finding has its own identity, evidence, meaning of gone, and rule at the gate."""

from verifier.report import Details
from verifier.subjects.base import Subject
from verifier.subjects.code import Code
from verifier.subjects.written import WrittenReport

SUBJECTS: dict[str, Subject] = {"code": Code(), "written": WrittenReport()}


def subject_of(details: Details | None) -> Subject:
    return SUBJECTS[str(details.__struct_config__.tag) if details else "code"]
