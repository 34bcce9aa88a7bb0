"""Masks a run's secrets in all of its text, since a secret found in one place is often repeated in others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from verifier import limits
from verifier.excerpts import RedactedExcerpt
from verifier.exhibit_placement import PlacedExhibit
from verifier.masking.claimed_secrets import claims_a_secret, is_secret_scanner, secrets_quoted
from verifier.masking.project_secrets import is_harmless
from verifier.masking.redaction import KnownSecrets, is_distinctive, redact, secrets_in
from verifier.recognition.identity import Identity
from verifier.report import Details, Discovery, Run, Unknown
from verifier.subjects import subject_of
from verifier.text import shorten
from verifier.verification import AcceptedVerdict
from verifier.vocabulary import Role

_SHORTEST_IN_CODE = 4  # Scanners take `"'"` for a password, and masking it would hide how a query is built.


class RunScrubber:
    """Masks each secret in its own claim and its cited files. A distinctive one is masked everywhere."""

    def __init__(self, run: Run) -> None:
        self.secrets_by_path: dict[str, set[str]] = defaultdict(set)  # The secrets that claims reveal, by cited path.
        self.secret_positions: set[int] = set()  # Indexes of the exhibits that are said to show a secret.
        self._discovery_ids: list[str] = []
        self._secrets_by_discovery: dict[str, set[str]] = {}
        self._pointed_out: set[str] = set()
        self._vague: list[str] = []  # Claims of a secret that do not say which of the sink's values it is.
        self._run_wide = KnownSecrets()
        self._redact_name = cache(self._redact)
        for discovery in run.discoveries:
            self._collect_secrets(run.tool.name, discovery)

    def _collect_secrets(self, tool: str, discovery: Discovery) -> None:
        secrets = secrets_in(discovery.title)
        if discovery.claim != discovery.title:
            secrets += secrets_in(discovery.claim)
        told = subject_of(discovery.details).secrets(discovery.details) if discovery.details else None
        about_a_secret = told is None and claims_a_secret(tool, discovery)
        values: list[str] = []
        for exhibit in discovery.exhibits:
            if about_a_secret and exhibit.role is Role.SINK:
                self.secret_positions.add(len(self._discovery_ids))
                values += secrets_quoted(tool, exhibit.quote)
            secrets += secrets_in(exhibit.quote, exhibit.path)
            self._discovery_ids.append(discovery.id)
        if told is not None:
            self._pointed_out.update(told.everywhere)
            values = [*told.everywhere, *told.here]
        elif about_a_secret:
            self._pointed_out.update(secrets, values if is_secret_scanner(tool) else ())
            if not secrets:
                self._vague.append(discovery.id)
        elif secrets and not any(_is_url(each.path) for each in discovery.exhibits):  # A web scan's sessions.
            self._pointed_out.update(secret for secret in secrets if is_distinctive(secret) and " " not in secret)
        secrets += values
        if secrets:
            self._secrets_by_discovery.setdefault(discovery.id, set()).update(secrets)
            for exhibit in discovery.exhibits:
                self.secrets_by_path[exhibit.path].update(
                    secret for secret in secrets if len(secret) >= _SHORTEST_IN_CODE
                )

    def add_source_secrets(self, from_source: Mapping[int, Iterable[str]]) -> None:
        """Adds the secrets on each exhibit's lines, by its position. Call it before asking for anything masked."""
        for position, secrets in from_source.items():
            self._secrets_by_discovery.setdefault(self._discovery_ids[position], set()).update(secrets)
        self._run_wide = KnownSecrets(filter(is_distinctive, set().union(*self._secrets_by_discovery.values())))

    def given_away(self) -> set[str]:
        """The secrets to mask throughout a project. Call it after `add_source_secrets`."""
        secrets = self._pointed_out.union(*(self._secrets_by_discovery.get(each, ()) for each in self._vague))
        return {secret for secret in secrets if not is_harmless(secret)}

    def discovery(self, discovery: Discovery) -> Discovery:
        discovery_id, component = discovery.id, discovery.component
        title, claim = discovery.title, "" if discovery.claim == discovery.title else discovery.claim
        # Else `_collect_secrets` has found that both are clean.
        if self._run_wide or discovery_id in self._secrets_by_discovery:
            title, claim = self._redact(title, discovery_id), self._redact(claim, discovery_id)
        if len(title) > limits.TITLE_CHARACTERS and " ".join(title.split()) not in " ".join(claim.split()):
            claim = f"{title}\n\n{claim}".rstrip()
        return replace(
            discovery,
            title=shorten(title, limits.TITLE_CHARACTERS),
            claim=claim,
            rule=self._redact_name(discovery.rule),
            root=_redact_url(discovery.root),
            component=component and replace(component, name=self._redact_name(component.name)),
            preconditions=discovery.preconditions and self._redact_each(discovery.preconditions, discovery_id),
            flags=discovery.flags and self._redact_each(discovery.flags, discovery_id),
            exhibits=(),
            details=discovery.details and self._details(discovery.details, discovery_id),
            fingerprint="",
        )

    def _details(self, details: Details, discovery_id: str) -> Details:
        return subject_of(details).masked(details, lambda text: self._redact_prose(text, discovery_id))

    def exhibit(self, exhibit: PlacedExhibit, discovery_id: str) -> PlacedExhibit:
        path, excerpt = _redact_url(exhibit.path), exhibit.excerpt
        if not (self._run_wide or exhibit.note or exhibit.hint or exhibit.edits or path != exhibit.path):
            return exhibit
        if excerpt and self._run_wide:
            excerpt = RedactedExcerpt(*map(self._run_wide.mask, (excerpt.text, excerpt.before, excerpt.after)))
        if exhibit.feeds and exhibit.feeds.excerpt and self._run_wide:
            fed = RedactedExcerpt(self._run_wide.mask(exhibit.feeds.excerpt.text))
            exhibit = replace(exhibit, feeds=replace(exhibit.feeds, excerpt=fed, digest=fed.digest))
        if edits := exhibit.edits:
            notes = tuple(replace(each, text=self._redact(each.text, discovery_id)) for each in edits.notes)
            exhibit = replace(exhibit, edits=replace(edits, notes=notes))
        if closest := exhibit.closest:
            exhibit = replace(exhibit, closest=replace(closest, text=self._run_wide.mask(closest.text)))
        note, hint = self._redact_prose(exhibit.note, discovery_id), self._run_wide.mask(exhibit.hint)
        return replace(exhibit, path=path, excerpt=excerpt, note=note, hint=hint)

    def verification(self, verification: AcceptedVerdict) -> AcceptedVerdict:
        return replace(
            verification,
            rationale=self._redact_prose(verification.rationale, verification.discovery),
            missing_preconditions=self._redact_each(verification.missing_preconditions, verification.discovery),
        )

    def run(self, run: Run) -> Run:
        """The masked run, without its discoveries and verification passes."""
        name = self._redact_name
        return replace(
            run,
            scanned_in="",
            discoveries=(),
            verifications=(),
            unknowns=tuple(map(self._unknown, run.unknowns)),
            rules=tuple(
                replace(r, id=name(r.id), name=name(r.name), help=name(r.help), url=name(r.url)) for r in run.rules
            ),
            gaps=tuple(
                replace(gap, path=_redact_url(gap.path), detail=self._redact_prose(gap.detail)) for gap in run.gaps
            ),
            files=run.files and tuple(replace(file, path=_redact_url(file.path)) for file in run.files),
            targets=tuple(map(redact, run.targets)),
            warnings=tuple(map(self._redact, run.warnings)),
        )

    def _unknown(self, unknown: Unknown) -> Unknown:
        return replace(
            unknown,
            assertion=self._redact_prose(unknown.assertion, unknown.discovery),
            consumer=self._redact_name(unknown.consumer) or unknown.type.consumer,
            path=_redact_url(unknown.path),
            hints=tuple(map(_redact_url, unknown.hints)),
            missing_preconditions=self._redact_each(unknown.missing_preconditions, unknown.discovery),
            component=self._redact_name(unknown.component),
        )

    def _redact(self, text: str, discovery_id: str = "") -> str:
        return self._run_wide.mask(redact(text, self._secrets_by_discovery.get(discovery_id, ())))

    def _redact_prose(self, text: str, discovery_id: str = "") -> str:
        return text and self._redact(text, discovery_id)

    def _redact_each(self, texts: tuple[str, ...], discovery_id: str) -> tuple[str, ...]:
        return tuple(self._redact_prose(text, discovery_id) for text in texts)


def masked_identity(identity: Identity) -> Identity:
    """By pattern only: an identity must not depend on which other secrets the run holds.

    Stored ones are masked again before they are compared, so that a new pattern makes no finding new.
    """
    if not identity.component and not _is_url(identity.path):
        return identity
    return replace(identity, path=_redact_url(identity.path), component=redact(identity.component))


def _redact_url(path: str) -> str:
    """A web scanner's path is a URL, which can hold a password. A file's path has to stay as it is."""
    return redact(path) if _is_url(path) else path


def _is_url(path: str) -> bool:
    """Some readers normalise it as a path, which leaves one slash."""
    return "://" in path or path.startswith(("http:/", "https:/"))
