"""The one path that every run takes: map its paths, anchor, identify, redact, and apply the verifier's rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from verifier import limits
from verifier.identity import Identity, identify
from verifier.marks import Marker
from verifier.paths import Mapping, best_mapping
from verifier.placing import Excerpt, Placed, Placer
from verifier.redaction import MASK, redact, secrets_in
from verifier.report import Discovery, Exhibit, Report, Run, Unknown
from verifier.sources import Source, SourceKind
from verifier.text import shorten
from verifier.verification import PassRefused, Verification, accept
from verifier.vocabulary import Status, UnknownType, Verdict

Progress = Callable[[int, int], None]  # Exhibits done, and their total.


class Checked(Struct, frozen=True, gc=False):
    """A discovery with its exhibits placed. Nothing in it holds a secret that redaction knows."""

    discovery: Discovery  # Without its raw exhibits and fingerprint.
    exhibits: tuple[Placed, ...]
    identity: Identity
    verifications: tuple[Verification, ...] = ()


class CheckedRun(Struct, frozen=True):
    run: Run  # Redacted, with paths mapped, and without its raw discoveries and passes.
    findings: tuple[Checked, ...]
    mapping: str = ""  # In words, where the report's paths needed a prefix removed or added.

    def statuses(self) -> Counter[Status]:
        return Counter(exhibit.status for finding in self.findings for exhibit in finding.exhibits)


def check_report(
    report: Report, source: Source | None, key: bytes = b"", progress: Progress | None = None
) -> list[CheckedRun]:
    if source and source.kind is SourceKind.ARCHIVE:
        from verifier.sources.archive import Archive

        if isinstance(source, Archive):
            source.unwrap({path for run in report.runs for path in _cited(run)})
    return [check_run(run, source, key, progress) for run in report.runs]


def check_run(run: Run, source: Source | None, key: bytes = b"", progress: Progress | None = None) -> CheckedRun:
    marker = Marker(key)
    mapping = best_mapping(_cited(run), source.sizes, source.name, source.location) if source else Mapping()
    run = _mapped(run, mapping)
    stated = {file.path: file.sha256 for file in run.files or () if file.sha256}
    cited = [_with_hash(exhibit, stated) for discovery in run.discoveries for exhibit in discovery.exhibits]
    placer = Placer(source, marker)
    placed = enumerate(placer.place(cited, (lambda done: progress(done, len(cited))) if progress else None))
    verified, refusals = _verified(run)
    fingerprints = Counter(discovery.fingerprint for discovery in run.discoveries)

    findings, secrets_of = [], {}
    for discovery in run.discoveries:
        own = list(islice(placed, len(discovery.exhibits)))
        exhibits = tuple(exhibit for _, exhibit in own)
        identity = identify(discovery, exhibits, marker, trust_fingerprint=fingerprints[discovery.fingerprint] == 1)
        secrets = {secret for position, _ in own for secret in placer.secrets.get(position, ())}
        secrets.update(_own_secrets(discovery, exhibits))
        if secrets:
            secrets_of[discovery.id] = secrets
        findings.append(
            Checked(
                _redacted(discovery, secrets),
                tuple(_redacted_exhibit(exhibit, secrets) for exhibit in exhibits),
                identity,
                tuple(_redacted_verification(v, secrets) for v in verified.get(discovery.id, ())),
            )
        )
    unknowns = [_redacted_unknown(unknown, secrets_of.get(unknown.discovery, ())) for unknown in run.unknowns]
    unknowns += _tests_asked_for(findings, unknowns)
    run = replace(
        run,
        discoveries=(),
        verifications=(),
        unknowns=tuple(unknowns),
        rules=tuple(replace(rule, name=redact(rule.name), help=redact(rule.help)) for rule in run.rules),
        gaps=tuple(replace(gap, detail=_prose(gap.detail)) for gap in run.gaps),
        warnings=_capped([*refusals, *run.warnings]),
    )
    return CheckedRun(run, tuple(findings), mapping.describe())


def _cited(run: Run) -> set[str]:
    paths = {exhibit.path for discovery in run.discoveries for exhibit in discovery.exhibits}
    return (paths | {file.path for file in run.files or ()}) - {""}


def _mapped(run: Run, mapping: Mapping) -> Run:
    if mapping == Mapping():
        return run
    to = mapping.apply
    return replace(
        run,
        discoveries=tuple(
            replace(d, root=to(d.root), exhibits=tuple(replace(e, path=to(e.path)) for e in d.exhibits))
            for d in run.discoveries
        ),
        unknowns=tuple(replace(unknown, path=to(unknown.path)) for unknown in run.unknowns),
        gaps=tuple(replace(gap, path=to(gap.path)) for gap in run.gaps),
        files=None if run.files is None else tuple(replace(file, path=to(file.path)) for file in run.files),
    )


def _with_hash(exhibit: Exhibit, stated: dict[str, str]) -> Exhibit:
    return replace(exhibit, sha256=stated[exhibit.path]) if not exhibit.sha256 and exhibit.path in stated else exhibit


def _verified(run: Run) -> tuple[dict[str, list[Verification]], list[str]]:
    verified: dict[str, list[Verification]] = {}
    refusals = []
    claimed = {discovery.id: discovery.severity for discovery in run.discoveries} if run.verifications else {}
    for answer in run.verifications:
        try:
            for verification in accept(answer, claimed, run.tool.model):
                verified.setdefault(verification.discovery, []).append(verification)
        except PassRefused as refusal:
            refusals.append(f"{refusal}; the claims are filed without its verdicts")
    return verified, refusals


def _tests_asked_for(findings: list[Checked], unknowns: list[Unknown]) -> Iterator[Unknown]:
    already = {unknown.discovery for unknown in unknowns if unknown.type is UnknownType.NEEDS_RUNTIME_TEST}
    for finding in findings:
        if finding.verifications and finding.discovery.id not in already:
            latest = finding.verifications[-1]
            if latest.verdict is Verdict.NEEDS_RUNTIME_TEST:
                yield runtime_question(latest, finding.discovery, finding.identity.path)


def runtime_question(verification: Verification, discovery: Discovery, path: str) -> Unknown:
    """The unknown that a `needs_runtime_test` verdict opens."""
    return Unknown(
        type=UnknownType.NEEDS_RUNTIME_TEST,
        assertion=discovery.title,
        consumer=UnknownType.NEEDS_RUNTIME_TEST.consumer,
        discovery=discovery.id,
        path=path,
        severity=verification.severity or discovery.severity,
        missing_preconditions=verification.missing_preconditions,
        component=discovery.component.name if discovery.component else "",
    )


def _own_secrets(discovery: Discovery, exhibits: tuple[Placed, ...]) -> Iterator[str]:
    """Secrets that the claim's words give away, or that stand in a quote which no source backs."""
    yield from secrets_in(discovery.title if discovery.claim in ("", discovery.title) else _words(discovery))
    for cited, exhibit in zip(discovery.exhibits, exhibits, strict=True):
        if cited.quote and not exhibit.status.found:
            yield from secrets_in(cited.quote)


def _words(discovery: Discovery) -> str:
    return f"{discovery.title}\n{discovery.claim}"


def _prose(text: str, secrets: Iterable[str] = ()) -> str:
    """Cut only after redaction, since half a secret matches no pattern."""
    return shorten(redact(text, secrets), limits.PROSE_CHARACTERS) if text else text


def _redacted(discovery: Discovery, secrets: set[str]) -> Discovery:
    title, claim = discovery.title, "" if discovery.claim == discovery.title else discovery.claim
    if secrets:  # These include all that the title and the claim hold.
        title, claim = redact(title, secrets), redact(claim, secrets)
    if len(title) > limits.TITLE_CHARACTERS and not claim:
        claim = title
    return replace(
        discovery,
        title=shorten(title, limits.TITLE_CHARACTERS),
        claim=shorten(claim, limits.PROSE_CHARACTERS),
        preconditions=tuple(_prose(text, secrets) for text in discovery.preconditions),
        flags=tuple(_prose(text, secrets) for text in discovery.flags),
        exhibits=(),
        fingerprint="",
    )


def _redacted_exhibit(exhibit: Placed, secrets: set[str]) -> Placed:
    if not secrets and not exhibit.note:
        return exhibit
    excerpt = exhibit.excerpt
    if excerpt and secrets and MASK not in excerpt.text:
        excerpt = Excerpt(redact(excerpt.text, secrets), excerpt.before, excerpt.after)
    return replace(exhibit, excerpt=excerpt, note=_prose(exhibit.note, secrets), hint=redact(exhibit.hint, secrets))


def _redacted_verification(verification: Verification, secrets: Iterable[str]) -> Verification:
    return replace(
        verification,
        rationale=_prose(verification.rationale, secrets),
        missing_preconditions=tuple(_prose(text, secrets) for text in verification.missing_preconditions),
    )


def _redacted_unknown(unknown: Unknown, secrets: Iterable[str]) -> Unknown:
    return replace(
        unknown,
        assertion=_prose(unknown.assertion, secrets),
        consumer=redact(unknown.consumer) or unknown.type.consumer,
        missing_preconditions=tuple(_prose(text, secrets) for text in unknown.missing_preconditions),
    )


def _capped(warnings: list[str]) -> tuple[str, ...]:
    kept = [shorten(redact(warning), 1000) for warning in warnings[: limits.WARNINGS]]
    if len(warnings) > limits.WARNINGS:
        kept.append(f"and {len(warnings) - limits.WARNINGS:,} more warnings")
    return tuple(kept)
