"""Files packages, secrets and endpoints in the same words, whichever scanner reported them."""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from sys import intern

from msgspec import Raw
from msgspec.structs import replace

from verifier.cve_ids import is_cve_id
from verifier.json_value import Json
from verifier.masking.secret_lines import is_masked
from verifier.packages.names import make_purl, read_purl
from verifier.readers import loose
from verifier.readers.document import Document, value_of
from verifier.readers.filing import Filing
from verifier.readers.loose import BadResult
from verifier.report import (
    Component,
    Discovery,
    Endpoint,
    Examined,
    Exhibit,
    Gap,
    Lines,
    Package,
    Rule,
    Run,
    Secret,
    Tool,
)
from verifier.subjects.endpoint import SHOWN_CHARACTERS, place_of
from verifier.text import shorten, unify_newlines
from verifier.vocabulary import GapKind, Role, Severity

Item = dict[str, Json]

_READ_OF_A_MESSAGE = 8 * SHOWN_CHARACTERS  # Far more than is kept, so that this cut splits no secret that is shown.
_LONGEST_CHAIN = 50
_REPEATED = ("name", "version", "purl", "fixed", "vector")
_HARD_CODED = (798,)


class ScanFiling(Filing):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rules: dict[str, Rule] = {}
        self.manifests: list[str] = []
        self.targets: list[str] = []

    def read_each(
        self, items: Sequence[Json | Raw] | None, file_one: Callable[[Item], None], noun: str = "result"
    ) -> None:
        """`file_one` files its item, leaves it out for a reason, or raises `BadResult`."""
        loose.check_count(self.name, len(self.discoveries) + len(items or ()))

        def read_one(_: int, item: Json | Raw) -> None:
            if type(value := value_of(item) if type(item) is Raw else item) is not dict:
                raise BadResult("is not an object")
            file_one(value)

        self.require_each(noun, enumerate(items or (), 1), read_one)

    def add(self, discovery: Discovery) -> Discovery:
        loose.check_count(self.name, len(self.discoveries) + 1)  # One result can make many findings.
        return super().add(discovery)

    def describe(self, rule: Rule) -> str:
        """A rule's or an advisory's long text is stored once, however many findings have it. Returns its id."""
        self.rules.setdefault(rule.id, rule)
        return rule.id

    def error(self, message: str, path: str = "") -> None:
        """A tool's error that names a file is a gap, and any other makes the run partial."""
        if path:
            self.gaps.append(Gap(path, GapKind.FAILED, shorten(message, 1000)))
            self.warn(f"the tool failed on {loose.name(path)}")
        else:
            self.incomplete(f"the tool reported an error ({shorten(' '.join(message.split()), 300)})")

    def add_package(
        self,
        package: Package,
        advisory: Rule,
        severity: Severity,
        *,
        cwe: tuple[int, ...] = (),
        advice: str = "",
        suppressed: bool = False,
    ) -> None:
        """An advisory with several CVEs is a finding for each, since other tools and CISA list them one by one."""
        if not package.name or not advisory.id:
            raise BadResult("names no package" if advisory.id else "names no advisory")
        # Many manifests pin one release, and many releases have one advisory, so their words are held once.
        package = replace(package, **{name: intern(getattr(package, name)) for name in _REPEATED})
        ids = tuple(dict.fromkeys(map(intern, filter(None, (advisory.id, *package.advisories)))))
        cves = [each for each in ids if is_cve_id(each)]
        release = f"{package.name} {package.version}".rstrip()
        fix = (
            f"It is fixed in {package.fixed}."
            if package.fixed
            else ""
            if advice
            else "The tool names no fixed version."
        )
        self.describe(advisory)
        for cve in cves or [""]:
            self.add(
                Discovery(
                    id="",
                    title=advisory.name or f"{cve or advisory.id} in {package.name}",
                    rule=advisory.id,
                    claim=intern(
                        f"{release} is affected by {cve or advisory.id}. {fix} {advice}".replace("  ", " ").rstrip()
                    ),
                    severity=severity,
                    cwe=cwe,
                    cve=cve,
                    component=Component(package.name, intern(package.ecosystem or "package"), package.version),
                    exhibits=(Exhibit(Role.SINK, package.path),) if package.path else (),
                    suppressed=suppressed,
                    details=replace(package, advisories=(cve,) if len(cves) > 1 else ids),
                )
            )

    def add_secret(self, secret: Secret, rule: str, kind: str, severity: Severity, last_line: Json = None) -> None:
        """`kind` says what sort of secret it is. A value that the tool masked is dropped."""
        if not (secret.path or secret.within):
            raise BadResult("names no file")
        values = () if not secret.values or is_masked(secret.values[0]) else tuple(filter(None, secret.values))
        lines = loose.lines(secret.line, last_line)
        self.add(
            Discovery(
                id="",
                title=kind or rule,
                rule=rule,
                claim=f"A secret is exposed in {secret.path or secret.within}. Revoke it: deleting the line is no fix.",
                severity=severity,
                cwe=_HARD_CODED,
                exhibits=(Exhibit(Role.SINK, secret.path, lines),) if secret.path and not secret.within else (),
                details=replace(secret, values=values, line=lines and lines.start),
            )
        )

    def add_endpoint(self, claim: Discovery, endpoint: Endpoint, cves: Iterable[str] = ()) -> None:
        """A finding for each CVE, so that each has its own decision and deadline."""
        if not (host := place_of(endpoint.address).host):
            raise BadResult("names no host")
        recorded = {name: recorded_text(getattr(endpoint, name)) for name in ("attack", "observed", "request", "reply")}
        claim = replace(claim, component=Component(host, "host"), details=replace(endpoint, **recorded))
        for cve in list(cves) or [""]:
            self.add(replace(claim, cve=cve))

    def finish(
        self,
        tool: Tool,
        format_name: str,
        scanned_at: datetime | None = None,
        files: tuple[Examined, ...] | None = None,
    ) -> Run:
        return replace(
            self.run(tool, format_name, scanned_at=scanned_at, files=files),
            rules=tuple(self.rules.values()),
            manifests=tuple(dict.fromkeys(filter(None, self.manifests))),
            targets=tuple(dict.fromkeys(filter(None, self.targets))),
        )


def recorded_text(text: str) -> str:
    return unify_newlines(text[:_READ_OF_A_MESSAGE]).strip()


def records(document: Document) -> Sequence[Json | Raw]:
    """Its items. A file with one line of JSON has one."""
    return [document.value] if document.items is None else document.items


def dig(value: Json, *keys: str) -> Json:
    for key in keys:
        value = loose.mapping(value).get(key)
    return value


def package(name: Json, version: Json, ecosystem: Json = "", purl: Json = "") -> Package:
    """A purl knows a Maven package's group, which some tools leave out of its name."""
    named, release, stated = loose.line(name), loose.line(version), loose.text(purl)
    if not stated.startswith("pkg:"):
        return Package(name=named, version=release, purl=make_purl(loose.text(ecosystem), named, release))
    if not named or (stated.startswith("pkg:maven/") and ":" not in named):
        named, release = read_purl(stated)[0] or named, release or read_purl(stated)[1]
    return Package(name=named, version=release, purl=stated)


def chain_to(node: str, parents: Mapping[str, Sequence[str]]) -> list[str]:
    """The shortest way to it from a package that has no parent, without itself."""
    ways, seen = [[node]], {node}
    while ways and len(ways[0]) <= _LONGEST_CHAIN:
        if top := next((way for way in ways if not parents.get(way[0])), None):
            return top[:-1]
        above = {parent: way for way in reversed(ways) for parent in parents[way[0]] if parent not in seen}
        ways, seen = [[parent, *way] for parent, way in above.items()], seen | above.keys()
    return []


def paragraphs(lead: Json, **labelled: Json) -> str:
    parts = (
        f"{name.replace('_', ' ').capitalize()}: {text}"
        for name, v in labelled.items()
        if (text := ", ".join(loose.texts(v)))
    )
    return "\n\n".join(filter(None, (loose.text(lead), *parts)))


def without_html(value: Json) -> str:
    """ZAP and Burp write their descriptions as HTML. Only its own tags go, as ZAP does not escape a payload's."""
    text = re.sub(r"(?i)</p>|<br ?/?>|</[uo]l>", "\n\n", re.sub("(?i)<li>", "\n- ", loose.text(value)))
    text = re.sub(
        r"(?i)</?(?:p|[uo]l|li|b|i|em|strong|code|pre|span|div|h\d|t[rdh]|table)>|<a href=[^<>]*>|</a>", "", text
    )
    return re.sub(r"\n\s*\n\s*", "\n\n", html.unescape(text)).strip()


def cited(path: Json, lines: Lines | None, quote: str = "", role: Role = Role.SINK) -> tuple[Exhibit, ...]:
    return (Exhibit(role, file, lines, quote),) if (file := loose.path(path)) else ()
