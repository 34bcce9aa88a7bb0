"""Takes a run's secrets out of all its words: a secret found in one place is repeated, nameless, in others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from verifier import limits
from verifier.exhibit_placement import PlacedExhibit, RedactedExcerpt
from verifier.masking.claimed_secrets import claims_a_secret, secrets_quoted
from verifier.masking.redaction import KnownSecrets, is_distinctive, redact, secrets_in
from verifier.recognition.identity import Identity
from verifier.report import Discovery, Run, Unknown
from verifier.text import shorten
from verifier.verification import AcceptedVerdict
from verifier.vocabulary import Role

_SHORTEST_IN_CODE = 4  # Scanners take `"'"` for a password, and masking it would hide how a query is built.


class RunScrubber:
    """Every secret is masked in its own claim and the files that this cites; a distinctive one, in the whole run."""

    def __init__(self, run: Run) -> None:
        self.told: dict[str, set[str]] = defaultdict(set)  # What the claims give away, by cited path.
        self.suspect: set[int] = set()  # Positions, among all exhibits, that are said to show a secret.
        self._owners: list[str] = []
        self._own: dict[str, set[str]] = {}
        self._everywhere = KnownSecrets()
        self._name = cache(self._redact)
        for discovery in run.discoveries:
            self._read(run.tool.name, discovery)

    def _read(self, tool: str, discovery: Discovery) -> None:
        secrets = secrets_in(discovery.title)
        if discovery.claim != discovery.title:
            secrets += secrets_in(discovery.claim)
        about_a_secret = claims_a_secret(tool, discovery)
        for exhibit in discovery.exhibits:
            if about_a_secret and exhibit.role is Role.SINK:
                self.suspect.add(len(self._owners))
                secrets += secrets_quoted(tool, exhibit.quote)
            secrets += secrets_in(exhibit.quote)
            self._owners.append(discovery.id)
        if secrets:
            self._own.setdefault(discovery.id, set()).update(secrets)
            for exhibit in discovery.exhibits:
                self.told[exhibit.path].update(secret for secret in secrets if len(secret) >= _SHORTEST_IN_CODE)

    def learn(self, from_source: Mapping[int, Iterable[str]]) -> None:
        """Adds the secrets on each exhibit's lines, by its position. Call it before asking for anything masked."""
        for position, secrets in from_source.items():
            self._own.setdefault(self._owners[position], set()).update(secrets)
        self._everywhere = KnownSecrets(filter(is_distinctive, set().union(*self._own.values())))

    def discovery(self, discovery: Discovery) -> Discovery:
        ref, component = discovery.id, discovery.component
        title, claim = discovery.title, "" if discovery.claim == discovery.title else discovery.claim
        if self._everywhere or ref in self._own:  # Else `_read` has found that both are clean.
            title, claim = self._redact(title, ref), self._redact(claim, ref)
        if len(title) > limits.TITLE_CHARACTERS and not claim:
            claim = title
        return replace(
            discovery,
            title=shorten(title, limits.TITLE_CHARACTERS),
            claim=shorten(claim, limits.PROSE_CHARACTERS),
            rule=self._name(discovery.rule),
            root=self._address(discovery.root),
            component=component and replace(component, name=self._name(component.name)),
            preconditions=discovery.preconditions and self._each(discovery.preconditions, ref),
            flags=discovery.flags and self._each(discovery.flags, ref),
            exhibits=(),
            fingerprint="",
        )

    def exhibit(self, exhibit: PlacedExhibit, ref: str) -> PlacedExhibit:
        path, excerpt = self._address(exhibit.path), exhibit.excerpt
        if not (self._everywhere or exhibit.note or exhibit.hint or path != exhibit.path):
            return exhibit
        if excerpt and self._everywhere:
            excerpt = RedactedExcerpt(*map(self._everywhere.mask, (excerpt.text, excerpt.before, excerpt.after)))
        note, hint = self._prose(exhibit.note, ref), self._everywhere.mask(exhibit.hint)
        return replace(exhibit, path=path, excerpt=excerpt, note=note, hint=hint)

    def identity(self, identity: Identity) -> Identity:
        """Only by pattern, since what else a run happens to hold must not change an identity."""
        if not identity.subject and "://" not in identity.path:
            return identity
        return replace(identity, path=self._address(identity.path), subject=redact(identity.subject))

    def verification(self, verification: AcceptedVerdict) -> AcceptedVerdict:
        return replace(
            verification,
            rationale=self._prose(verification.rationale, verification.discovery),
            missing_preconditions=self._each(verification.missing_preconditions, verification.discovery),
        )

    def run(self, run: Run) -> Run:
        """Without its discoveries and passes."""
        warnings = [shorten(self._redact(warning), 1000) for warning in run.warnings[: limits.WARNINGS]]
        if len(run.warnings) > limits.WARNINGS:
            warnings.append(f"and {len(run.warnings) - limits.WARNINGS:,} more warnings")
        name = self._name
        return replace(
            run,
            discoveries=(),
            verifications=(),
            unknowns=tuple(map(self._unknown, run.unknowns)),
            rules=tuple(
                replace(r, id=name(r.id), name=name(r.name), help=name(r.help), url=name(r.url)) for r in run.rules
            ),
            gaps=tuple(replace(gap, path=self._address(gap.path), detail=self._prose(gap.detail)) for gap in run.gaps),
            files=run.files and tuple(replace(file, path=self._address(file.path)) for file in run.files),
            warnings=tuple(warnings),
        )

    def _unknown(self, unknown: Unknown) -> Unknown:
        return replace(
            unknown,
            assertion=self._prose(unknown.assertion, unknown.discovery),
            consumer=self._name(unknown.consumer) or unknown.type.consumer,
            path=self._address(unknown.path),
            hints=tuple(map(self._address, unknown.hints)),
            missing_preconditions=self._each(unknown.missing_preconditions, unknown.discovery),
            component=self._name(unknown.component),
        )

    def _redact(self, text: str, ref: str = "") -> str:
        return self._everywhere.mask(redact(text, self._own.get(ref, ())))

    def _prose(self, text: str, ref: str = "") -> str:
        """Cut only after redaction, since half a secret matches no pattern."""
        return text and shorten(self._redact(text, ref), limits.PROSE_CHARACTERS)

    def _each(self, texts: tuple[str, ...], ref: str) -> tuple[str, ...]:
        return tuple(self._prose(text, ref) for text in texts)

    @staticmethod
    def _address(path: str) -> str:
        """A web scanner's path is a URL, which can hold a password. A file's path has to stay as it is."""
        return redact(path) if "://" in path else path
