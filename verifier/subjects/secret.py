"""A leaked credential. It is the same finding in any commit, and no run can close it."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from urllib.parse import unquote

from msgspec.structs import replace

from verifier.exhibit_placement import PlacedExhibit
from verifier.masking.claimed_secrets import is_secret_scanner
from verifier.masking.redaction import MASK
from verifier.masking.secret_lines import line_of_mask, line_of_value, pieces_of
from verifier.presence import AbsenceReason, Rescan
from verifier.recognition.identity import VERSION, Identity, message_hash
from verifier.recognition.line_hashes import KeyedHasher
from verifier.report import Details, Discovery, Exhibit, Lines, Secret
from verifier.source_text import SourceText
from verifier.sources import Source
from verifier.subjects.base import ToldSecrets
from verifier.subjects.named import ADOPTED, Judge, NamedSubject, filled, join_repeats, united
from verifier.text import count
from verifier.vocabulary import Role, SubjectName

TRIVY_MESSAGE = re.compile(r"Artifact: .*\nType: .*\nSecret (?P<title>.*)\nSeverity: .*\nMatch: (?P<match>.*)")
_COMMIT = re.compile(r" at commit ([0-9a-f]{7,64})")
_LISTED_COMMITS = 5


def _secret(details: Details | None) -> Secret:
    assert isinstance(details, Secret)
    return details


def _as_cited(rule: str, path: str, line: int | None, commits: Sequence[str]) -> str:
    """What names a secret whose value the tool masked. These are the parts of gitleaks' own fingerprint."""
    return f"{rule}\0{path}\0{line}\0{commits[0] if commits else ''}"


def _names(discovery: Discovery) -> list[tuple[str, ...]]:
    secret = _secret(discovery.details)
    if secret.values:
        return [(secret.within, secret.path, secret.values[0])]
    return [(secret.within, _as_cited(discovery.rule, secret.path, secret.line, secret.commits))]


class LeakedSecret(NamedSubject):
    name = SubjectName.SECRET
    shared_by_tools = True
    revocable = True

    def prepare(self, discoveries: list[Discovery], source: Source | None) -> list[Discovery]:
        placed: dict[str, Discovery] = {}
        for path, group in groupby(sorted(discoveries, key=_cited_path), _cited_path):
            readable = source and path in source.sizes and source.searchable(path)
            text = source.text(path) if source and readable else None
            placed |= {each.id: _placed(each, path, text, has_source=source is not None) for each in group}
        return join_repeats((placed[each.id] for each in discoveries), _names, _join)

    def secrets(self, details: Details) -> ToldSecrets:
        secret = _secret(details)
        values = united(secret.values, secret.guessed, map(unquote, secret.values))
        return ToldSecrets([piece for value in values for piece in pieces_of(value)], secret.nearby)

    def masked(self, details: Details, mask: Callable[[str], str]) -> Details:
        secret = _secret(details)
        path, commits = secret.path, tuple(map(mask, secret.commits))
        return Secret(
            path=path, line=secret.line, commits=commits, within=mask(secret.within), verified=secret.verified
        )

    def identify(
        self,
        discovery: Discovery,
        exhibits: Sequence[PlacedExhibit],
        hasher: KeyedHasher,
        directives: Mapping[str, str],
        *,
        trust_fingerprint: bool,
    ) -> Identity:
        secret, line = _secret(discovery.details), exhibits[0] if exhibits else None
        value = hasher.hash("".join(secret.values[0].split())) if secret.values else ""
        return Identity(
            VERSION,
            discovery.rule,
            secret.path or secret.within,
            message_hash(discovery.title, discovery.claim, hasher),
            quote=hasher.hash("".join(secret.masked_line.split())) if secret.masked_line and not value else "",
            fingerprint=hasher.hash(
                secret.within + _as_cited(discovery.rule, secret.path, secret.line, secret.commits)
            ),
            lines=(line and line.lines) or (Lines(secret.line, secret.line) if secret.line else None),
            sha256=line.sha256 if line else "",
            kind="secret",
            keys=(hasher.hash(f"{value}\0{secret.within}\0{secret.path}"),) if value else (),
        )

    def adopt(self, stored: Discovery, identity: Identity, tool: str, hasher: KeyedHasher) -> Identity | None:
        """A secret scanner quotes the bare value, so the quote's hash is the value's."""
        if not is_secret_scanner(tool) and not TRIVY_MESSAGE.match(stored.claim):
            return None
        lines, value = identity.claimed or identity.lines, identity.quote
        known = value and value not in map(hasher.hash, ("REDACTED", MASK))
        cited = _as_cited(identity.rule, identity.path, lines.start if lines else None, _COMMIT.findall(stored.claim))
        keys = (hasher.hash(f"{value}\0\0{identity.path}"),) if known else ()
        # Where the quote is surely the value, only that may match: another one on the same line is another secret.
        version = VERSION if known and " has detected secret " in stored.claim else ADOPTED
        return replace(identity, version=version, kind="secret", fingerprint=hasher.hash(cited), keys=keys, sink=None)

    def may_be_one(self, old: Identity, new: Identity) -> bool:
        """Where neither value is known, a line that reads otherwise around its mask holds another secret."""
        return old.version == ADOPTED or bool(old.keys) or not (old.quote and new.quote) or old.quote == new.quote

    def judge_after(self, rescan: Rescan, reported: Sequence[Identity]) -> Judge:
        return lambda missing: AbsenceReason.MAY_STILL_WORK

    def facts(self, details: Details) -> list[tuple[str, str]]:
        secret = _secret(details)
        commits = ", ".join(each[:12] for each in secret.commits[:_LISTED_COMMITS])
        more = len(secret.commits) - _LISTED_COMMITS
        return filled(
            ("File", f"{secret.path}:{secret.line}" if secret.path and secret.line else secret.path),
            ("Found in", secret.within),
            ("Commits", commits + (f" and {count(more, 'other')}" if more > 0 else "")),
            ("Verified", "The tool says that the value worked when it tried it." if secret.verified else ""),
        )

    def rests_on(self, details: Details, exhibits: Sequence[PlacedExhibit]) -> str:
        secret = _secret(details)
        if any(each.status.found and each.path == secret.path for each in exhibits):
            return "Proofdesk found its line in the source. That the value is a working secret is the tool's word."
        where = "these commits hold" if secret.commits else "this file holds"
        return f"Proofdesk did not see the value in the source. That {where} it is the tool's word alone."


def _cited_path(discovery: Discovery) -> str:
    return discovery.exhibits[0].path if discovery.exhibits else ""


def _placed(discovery: Discovery, path: str, text: SourceText | None, *, has_source: bool) -> Discovery:
    """Its line is cited only where the value can be masked on it. A file's history is not in the source."""
    secret = _secret(discovery.details)
    if not discovery.exhibits:
        return discovery
    secret, claimed, found = replace(secret, path=path), discovery.exhibits[0].lines, None
    if text and not text.binary:
        if secret.values:
            found = line_of_value(text, secret.values[0], secret.line)
        elif claimed:
            found = line_of_mask(text, secret.masked_line, claimed)
    if not found:
        return replace(discovery, details=secret, exhibits=() if has_source else discovery.exhibits)
    quote = pieces_of(secret.values[0])[0] if secret.values else ""
    # Today's line may hold another value than the commit's did, so then it is masked and names nothing.
    if found.value and not secret.values and not secret.commits:
        secret = replace(secret, values=(found.value,))
    secret = replace(secret, guessed=united([found.value]), nearby=found.nearby)
    return replace(discovery, details=secret, exhibits=(Exhibit(Role.SINK, path, found.lines, quote),))


def _join(first: Discovery, other: Discovery) -> Discovery:
    ours, theirs = _secret(first.details), _secret(other.details)
    secret = replace(
        ours,
        commits=united(ours.commits, theirs.commits),
        verified=ours.verified or theirs.verified,
        values=united(ours.values, theirs.values),
        guessed=united(ours.guessed, theirs.guessed),
        nearby=united(ours.nearby, theirs.nearby),
    )
    return replace(first, details=secret, exhibits=first.exhibits or other.exhibits)
