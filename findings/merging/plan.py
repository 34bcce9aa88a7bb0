"""What a merge would do. Each consequence is a sentence that the person reads, beside the change that makes it true."""

from findings.access import ProjectAccess
from findings.errors import Refused
from findings.evidence.case import FindingCase
from findings.merging.consequences import SHOWN_IN_A_ROW, TOPICS
from findings.models import Finding
from findings.vocabulary import FindingState
from verifier.published_advisory import digest_of_content


class MergePlan:
    """Raises `Refused` where `merged` cannot be merged into `kept`."""

    def __init__(self, merged: FindingCase, kept: FindingCase) -> None:
        _require_mergeable(merged.finding, kept.finding)
        self.merged, self.kept = merged, kept
        self._by_topic = {topic: list(topic(merged, kept)) for topic in TOPICS}
        self._consequences = [each for listed in self._by_topic.values() for each in listed]

    @property
    def conflicts(self) -> list[str]:
        return [each.sentence for each in self._consequences if each.conflict]

    @property
    def only_state_or_severity_conflicts(self) -> bool:
        return all(topic in SHOWN_IN_A_ROW for topic, own in self._by_topic.items() for each in own if each.conflict)

    @property
    def carried(self) -> list[str]:
        return [each.sentence for each in self._consequences if not each.conflict]

    @property
    def digest(self) -> str:
        return digest_of_content([self.conflicts, self.carried])

    @property
    def writes_nothing(self) -> bool:
        return not any(each.apply for each in self._consequences)

    @property
    def changes_nothing(self) -> bool:
        return self.writes_nothing and not self.conflicts

    def carry_over(self, access: ProjectAccess) -> None:
        """The caller has locked both findings."""
        for each in self._consequences:
            if each.apply:
                each.apply(access)


def _require_mergeable(merged: Finding, kept: Finding) -> None:
    if kept.merged_into_id:
        raise Refused(f"#{kept.pk} was itself merged into #{kept.merged_into_id}. Merge into that one.")
    if merged.merged.exists():
        raise Refused(f"Findings were merged into #{merged.pk}. Merge #{kept.pk} into it, or split them first.")
    if kept.state == FindingState.DISPUTED:
        raise Refused(f"#{kept.pk} is disputed. Merge into it once that is resolved.")
    if kept.state == FindingState.RETRACTED and merged.state == FindingState.PROMOTED:
        raise Refused(f"#{kept.pk} is retracted, and would hide the promotion of #{merged.pk}. Reopen it first.")
