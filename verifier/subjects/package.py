"""An advisory that affects a dependency. It is the same finding at any version, and under any of the advisory's ids."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from verifier.exhibit_placement import PlacedExhibit
from verifier.packages.manifests import Entry, entries_in, entry_of
from verifier.packages.messages import package_in
from verifier.packages.names import comparable_name, make_purl
from verifier.packages.upgrades import compare, fixes_in, has_fix
from verifier.presence import AbsenceReason, MissingFinding, Rescan
from verifier.recognition.identity import VERSION, Identity, message_hash
from verifier.recognition.line_hashes import KeyedHasher
from verifier.recognition.scanned_source import is_same_tree
from verifier.report import Details, Discovery, Exhibit, Package
from verifier.sources import Source
from verifier.subjects.base import ToldSecrets
from verifier.subjects.named import ADOPTED, Judge, NamedSubject, filled, join_repeats, united
from verifier.vocabulary import Role, SubjectName

PYTHON_ENVIRONMENT = "the Python environment"  # All that pip-audit says of what it checked.
_PYTHON_MANIFEST = re.compile(r"(?:requirements[\w.-]*\.txt|poetry\.lock|uv\.lock|pylock\.toml)")
# After an image among a run's targets, where a tool can check one kind alone.
SYSTEM_PACKAGES, LANGUAGE_PACKAGES = "(system packages)", "(language packages)"
_OF_A_SYSTEM = ("apk", "deb", "rpm")
_NOTHING_TOLD = ToldSecrets()


def _package(details: Details | None) -> Package:
    assert isinstance(details, Package)
    return details


def _names(discovery: Discovery) -> list[str]:
    package = _package(discovery.details)
    name, ids = comparable_name(package.name), package.advisories or (discovery.rule or discovery.title,)
    places = (package.within, package.path) if package.within and package.path else (package.within or package.path,)
    return [f"{name}\0{place}\0{each.upper()}" for place in places for each in ids]


def _as_cited(name: str, discovery: Discovery, path: str) -> str:
    """All that a claim which was stored as code says of it."""
    return f"{comparable_name(name)}\0{path}\0{discovery.cve or discovery.rule or discovery.title}"


def fixed_alert(manifest: str, name: str, advisory: str) -> str:
    """As it stands among the targets of a tool that lists its fixes."""
    return f"{manifest} {comparable_name(name)} {advisory}"


def _pins_it(manifest: str, versions: list[str], package: Package) -> bool:
    """In a `go.mod`, the last one replaces those before it."""
    return any(_is_affected(each, package) for each in (versions[-1:] if manifest.endswith("go.mod") else versions))


def _is_affected(version: str, package: Package) -> bool:
    """It was reported, or lies between one that was and the fix."""
    if compare(version, package.version) == 0 or version in package.other_versions:
        return True
    return bool(package.fixed) and compare(version, package.version) == 1 and not has_fix(version, package.fixed)


class VulnerablePackage(NamedSubject):
    name = SubjectName.PACKAGE
    shared_by_tools = True

    def prepare(self, discoveries: list[Discovery], source: Source | None) -> list[Discovery]:
        joined = join_repeats(map(_with_manifest, discoveries), _names, _join)
        return _with_lines(joined, source) if source else joined

    def secrets(self, details: Details) -> ToldSecrets:
        return _NOTHING_TOLD

    def masked(self, details: Details, mask: Callable[[str], str]) -> Details:
        package = _package(details)
        texts = [package.name, package.version, package.purl, package.fixed, package.within, package.image]
        texts += [package.file, package.vector, *package.advisories, *package.pulled_in_by, *package.other_versions]
        if mask(whole := "\n".join(texts)) == whole:
            return package
        single = {name: mask(getattr(package, name)) for name in _SINGLE}
        return replace(package, **single, **{name: tuple(map(mask, getattr(package, name))) for name in _LISTED})

    def identify(
        self,
        discovery: Discovery,
        exhibits: Sequence[PlacedExhibit],
        hasher: KeyedHasher,
        directives: Mapping[str, str],
        *,
        trust_fingerprint: bool,
    ) -> Identity:
        package, line = _package(discovery.details), exhibits[0] if exhibits else None
        return Identity(
            VERSION,
            discovery.rule,
            package.path or package.within,
            message_hash(discovery.title, discovery.claim, hasher),
            fingerprint=hasher.hash(_as_cited(package.name, discovery, package.path or package.file or package.within)),
            lines=line.lines if line else None,
            sha256=line.sha256 if line else "",
            kind="package",
            keys=tuple(map(hasher.hash, _names(discovery))),
        )

    def adopt(self, stored: Discovery, identity: Identity, tool: str, hasher: KeyedHasher) -> Identity | None:
        component = stored.component if stored.component and stored.component.type not in ("", "host") else None
        if component and not stored.cve and (identity.lines or component.type != "package"):
            component = None  # Readers leave such a claim as code.
        if not (name := package_in(stored.claim).get("name") or (component and component.name)):
            return None
        host = re.search(r"(?m)^Host: (.+)$", stored.claim) if component else None
        cited = hasher.hash(_as_cited(name, stored, identity.path or (host[1] if host else "")))
        return replace(identity, version=ADOPTED, kind="package", fingerprint=cited, sink=None)

    def judge_after(self, rescan: Rescan, reported: Sequence[Identity]) -> Judge:
        run, source = rescan.run, rescan.source
        scanned = {*run.manifests, *(each.path for each in reported)} - {""}
        targets = set(run.targets) or scanned
        folders = tuple(each.removeprefix("./") for each in run.manifests if each.endswith("/"))
        entries = cache(lambda path: entries_in(source.text(path)) if source else {})
        same_trees: dict[int, bool] = {}

        def judge(missing: MissingFinding) -> AbsenceReason:
            old, package = missing.identity, missing.details if isinstance(missing.details, Package) else None
            if rescan.is_gap(old.path):
                return AbsenceReason.UNSCANNED
            if old.rule in run.rules_off:
                return AbsenceReason.RULE_UNUSED
            if source and missing.tree and old.sha256:
                if id(missing.tree) not in same_trees:
                    same_trees[id(missing.tree)] = is_same_tree(missing.tree, source)
                if not same_trees[id(missing.tree)]:
                    return AbsenceReason.OTHER_TREE
            if source and old.sha256 and old.lines and source.is_deleted(old.path):
                return AbsenceReason.UPGRADED
            if source and old.sha256 and old.lines and old.path in source.sizes and source.searchable(old.path):
                found = entries(old.path).get(comparable_name(package.name), []) if package else None
                pinned = [each.version for each in found or () if each.version]
                if source.sha256(old.path) == old.sha256:
                    if pinned or not package:  # A filter or a list of ignored ids hides it.
                        return AbsenceReason.SAME_MANIFEST
                elif (package and pinned and all(has_fix(each, package.fixed) for each in pinned)) or (
                    found == [] and not source.text(old.path).is_stand_in
                ):
                    return AbsenceReason.UPGRADED
                elif package and _pins_it(old.path, pinned, package):
                    return AbsenceReason.SAME_MANIFEST
            if run.tool.lists_fixes:
                covered = package is not None and fixed_alert(old.path, package.name, old.rule) in targets
            elif package and package.within:
                parts = "", package.name, SYSTEM_PACKAGES if package.ecosystem in _OF_A_SYSTEM else LANGUAGE_PACKAGES
                covered = not targets.isdisjoint(f"{package.within} {each}".rstrip() for each in parts)
            else:
                covered = old.path in scanned or old.path.startswith(folders)
            everything = rescan.full and not (run.targets or run.manifests or run.tool.lists_fixes)
            return AbsenceReason.RESCANNED if covered or everything else AbsenceReason.UNSCANNED

        return judge

    def search_words(self, details: Details) -> Sequence[str]:
        return _package(details).advisories

    def facts(self, details: Details) -> list[tuple[str, str]]:
        package = _package(details)
        return filled(
            ("Package", f"{package.name} {', '.join(united([package.version], package.other_versions))}".strip()),
            ("Package URL", package.purl),
            ("Package fixed in", package.fixed),
            ("Advisory", ", ".join(package.advisories)),
            ("Manifest", package.path),
            ("Found in", ", ".join(united([package.image or package.within, package.file])) if package.within else ""),
            ("Pulled in by", " > ".join(package.pulled_in_by)),
        )

    def rests_on(self, details: Details, exhibits: Sequence[PlacedExhibit]) -> str:
        if any(each.status.found and each.path == _package(details).path for each in exhibits):
            return "Proofdesk found the package in its manifest. That the advisory affects it is the tool's word."
        return "That this package is installed, and that the advisory affects it, is the tool's word alone."


_SINGLE = ("name", "version", "purl", "fixed", "within", "image", "file", "vector")
_LISTED = ("advisories", "pulled_in_by", "other_versions")


def _with_manifest(discovery: Discovery) -> Discovery:
    """The exhibit's path has been mapped onto the source."""
    package = _package(discovery.details)
    if not discovery.exhibits or discovery.exhibits[0].path == package.path:
        return discovery
    return replace(discovery, details=replace(package, path=discovery.exhibits[0].path))


def _join(first: Discovery, other: Discovery) -> Discovery:
    ours, theirs = _package(first.details), _package(other.details)
    versions = united([ours.version], ours.other_versions, [theirs.version])
    package = replace(
        ours,
        advisories=united(ours.advisories, theirs.advisories),
        fixed=", ".join(fixes_in(f"{ours.fixed},{theirs.fixed}")) if ours.fixed != theirs.fixed else ours.fixed,
        other_versions=tuple(each for each in versions if each != ours.version),
    )
    return replace(first, details=package, cve=first.cve or other.cve, cwe=first.cwe or other.cwe)


def _with_lines(discoveries: list[Discovery], source: Source) -> list[Discovery]:
    """Tools mostly cite a manifest's first line, so its entry is searched for."""
    names = {comparable_name(_package(each.details).name) for each in discoveries}
    in_root = [path for path in source.sizes if not posixpath.dirname(path) and _PYTHON_MANIFEST.fullmatch(path)]

    @cache
    def quoted(path: str) -> dict[str, dict[Entry, str]]:
        text = source.text(path)
        return {
            name: {each: "\n".join(text.lines[each.lines.start - 1 : each.lines.end]) for each in found}
            for name, found in entries_in(text, names).items()
        }

    @cache
    def line_in(path: str, name: str, version: str) -> tuple[Exhibit, str] | None:
        found = quoted(path).get(comparable_name(name), {}) if path in source.sizes and source.searchable(path) else {}
        entry = entry_of(list(found), version)
        return (Exhibit(Role.SINK, path, entry.lines, found[entry]), entry.version) if entry else None

    def placed(discovery: Discovery) -> Discovery:
        package = _package(discovery.details)
        paths = in_root if package.within == PYTHON_ENVIRONMENT else [package.path]
        lines = [line for path in paths if (line := line_in(path, package.name, package.version))]
        if len(lines) != 1:
            return replace(discovery, exhibits=()) if discovery.exhibits else discovery
        ((exhibit, version),) = lines
        if version and not package.version and discovery.component:
            package = replace(package, version=version, purl=make_purl(package.ecosystem, package.name, version))
            discovery = replace(discovery, component=replace(discovery.component, version=version))
        return replace(discovery, exhibits=(exhibit,), details=replace(package, path=exhibit.path))

    return list(map(placed, discoveries))
