"""What to mask in a file besides what patterns find: all that the project masks, and what its findings mask there.

The second has no trace if it is too common a value to mask everywhere, such as `admin`, or if release 0.1.0 stored it.
"""

import re
from collections.abc import Iterator

from findings.db.bulk import run_sql
from findings.evidence.exhibits import exhibits_from_json, load_excerpts
from findings.masking.purged_text import PurgedText
from findings.models import Finding
from verifier.masking.redaction import MASK
from verifier.source_text import SourceText, is_binary

_MAX_FINDINGS = 2000  # Of one file.
_MIN_TEXT_AROUND_MASK = 4  # With less text around its mask, a stored line would fit any line.
_PATHS_WITH_MASKS = """
    SELECT DISTINCT finding.path FROM findings_finding AS finding
    JOIN findings_track AS track ON track.finding_id = finding.id
    JOIN findings_anchoring AS anchoring ON anchoring.id = track.anchoring_id,
        jsonb_array_elements(anchoring.exhibits) AS exhibit
    WHERE finding.project_id = %s AND exhibit->>'digest' IN (
        SELECT digest FROM findings_excerpt WHERE project_id = %s AND strpos(text, %s) > 0
    )
"""


class FileMasker:
    """Masks many files as `claimed_secrets` would, with queries only for the few in which a finding masks something."""

    def __init__(self, project_id: int) -> None:
        self._project_id, self._purged = project_id, PurgedText(project_id)
        self.told_of = {row[0] for row in run_sql(_PATHS_WITH_MASKS, project_id, project_id, MASK)}

    def masked(self, path: str, sha256: str, data: bytes) -> bytes | None:
        """None for a binary file."""
        if is_binary(data):
            return None
        text = SourceText(data, path)
        is_told = path in self.told_of
        text.conceal(
            claimed_secrets(self._project_id, path, sha256, text) if is_told else self._purged.secrets_in(text)
        )
        return text.redacted_bytes


def claimed_secrets(project_id: int, path: str, sha256: str, text: SourceText) -> set[str]:
    """The file's text at the places where its findings' stored excerpts are masked, and any purged text in it."""
    stored = Finding.objects.filter(project=project_id, path=path).values_list("track__anchoring__exhibits", flat=True)
    exhibits = [
        each
        for listed in stored[:_MAX_FINDINGS]
        for each in exhibits_from_json(listed)
        if each.path == path and each.lines
    ]
    excerpts, secrets = load_excerpts(project_id, exhibits), set[str]()
    for exhibit in exhibits:
        if exhibit.lines and (excerpt := excerpts.get(exhibit.digest)) and MASK in excerpt.text:
            for index, masked in enumerate(excerpt.text.split("\n"), exhibit.lines.start - 1):
                if exhibit.sha256 == sha256:
                    secrets.update(_under_masks(masked, text.raw.lines[index : index + 1]))
                elif len(masked.replace(MASK, "").strip()) >= _MIN_TEXT_AROUND_MASK:
                    secrets.update(_under_masks(masked, text.raw.lines))
    return secrets | PurgedText(project_id).secrets_in(text)


def _under_masks(masked: str, lines: list[str]) -> Iterator[str]:
    if MASK in masked:
        *pieces, last = map(re.escape, masked.strip(" \t").split(MASK))
        between = "".join(f"(?>(.+?){piece})" for piece in pieces[1:])
        frame = re.compile(f"{pieces[0]}{between}(.+){last}")
        for line in lines:
            if found := frame.fullmatch(line):
                yield from found.groups()
