from verifier.vocabulary import Word


class Reason(Word):
    """Why a proposal was rejected."""

    SEVERITY_BEYOND_EVIDENCE = "severity_beyond_evidence"
    NO_FIX_VERSION = "no_fix_version"
    DEADLINE_AGAINST_KEV = "deadline_against_kev"
    INSTRUCTIONS_IN_TEXT = "instructions_in_text"
    OTHER = "other"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Reason.SEVERITY_BEYOND_EVIDENCE: "Severity beyond the evidence",
    Reason.NO_FIX_VERSION: "No fix version",
    Reason.DEADLINE_AGAINST_KEV: "Deadline against the KEV date",
    Reason.INSTRUCTIONS_IN_TEXT: "Instructions in the scanner's text",
    Reason.OTHER: "Other",
}
