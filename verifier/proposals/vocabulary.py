"""The reasons for rejecting a proposal."""

from verifier.vocabulary import LabelledEnum


class ProposalRejectionReason(LabelledEnum):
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
    ProposalRejectionReason.SEVERITY_BEYOND_EVIDENCE: "Severity beyond the evidence",
    ProposalRejectionReason.NO_FIX_VERSION: "No fix version",
    ProposalRejectionReason.DEADLINE_AGAINST_KEV: "Deadline against the KEV date",
    ProposalRejectionReason.INSTRUCTIONS_IN_TEXT: "Instructions in the scanner's text",
    ProposalRejectionReason.OTHER: "Other",
}
