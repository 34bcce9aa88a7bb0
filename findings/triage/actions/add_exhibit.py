import msgspec
from django.contrib.auth.models import User

from findings import models
from findings.errors import ChangedMeanwhile, Refused
from findings.evidence.exhibits import to_stored_exhibit
from findings.masking.identity_key import identity_key
from findings.models.events import FindingFields
from findings.source.read_files import open_file
from findings.triage.locked_finding import deciding
from findings.user_text import clean_user_text
from findings.vocabulary import Action
from verifier import limits
from verifier.anchoring import anchor
from verifier.excerpts import RedactedExcerpt, cut_excerpt
from verifier.exhibit_placement import PlacedExhibit
from verifier.recognition.file_hasher import FileHasher
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Lines
from verifier.source_text import SourceText
from verifier.vocabulary import Role, Status


def picked_quote(text: SourceText, path: str, lines: Lines) -> tuple[str, Lines]:
    """Lines that a person picked, as a quote, and its lines without the blank ones around it."""
    if not text.holds(lines) or text.binary:
        raise Refused(f"{path} has no lines {lines}.")
    picked = text.lines[lines.start - 1 : lines.end]
    if (first := next((offset for offset, line in enumerate(picked) if line.strip()), None)) is None:
        raise Refused("The picked lines are blank.")
    quote = "\n".join(picked[first:])
    found = anchor(text, quote, Lines(lines.start + first, lines.end))
    if found.lines is None:
        raise Refused(
            f"{path}:{lines} is too long. A citation may have {limits.QUOTE_LINES} lines and "
            f"{limits.QUOTE_CHARACTERS:,} characters."
        )
    return quote, found.lines


def add_exhibit(
    finding_id: int,
    *,
    by: User,
    version: int,
    path: str,
    lines: Lines,
    role: Role,
    reason: str = "",
    shown_sha256: str = "",
) -> models.Event:
    with deciding(finding_id, Action.ADD_EXHIBIT, by=by, version=version) as case:
        sha256, text = open_file(case, path)
        if shown_sha256 not in ("", sha256):
            raise ChangedMeanwhile(f"{path} has changed since you loaded the page. Pick its lines again.")
        quote, lines = picked_quote(text, path, lines)
        if any(
            (each.role, each.path, each.lines, each.sha256) == (role, path, lines, sha256)
            for each in case.active_exhibits
        ):
            raise Refused(f"{path}:{lines} is its {role} already.")
        hasher = FileHasher(KeyedHasher(identity_key(case.project)), text)
        placed = PlacedExhibit(
            role,
            path,
            Status.ANCHORED,
            lines,
            lines,
            None,
            sha256,
            cut_excerpt(text, lines, quote),
            hasher.mark(lines),
            clean_user_text(reason, case.project.pk),
            feeds=hasher.feeds(lines) if role is Role.SINK else None,
        )
        excerpts: dict[str, RedactedExcerpt] = {}
        added = {
            f"added-{case.finding.version:06}": msgspec.json.decode(
                msgspec.json.encode(to_stored_exhibit(placed, excerpts))
            )
        }
        models.Excerpt.objects.bulk_create(
            [
                models.Excerpt(project=case.project, digest=digest, **msgspec.structs.asdict(e))
                for digest, e in excerpts.items()
            ],
            ignore_conflicts=True,
        )
        return case.record(
            f"added {path}:{lines} as {role}", reason, sets=FindingFields(added=(case.finding.added or {}) | added)
        )
