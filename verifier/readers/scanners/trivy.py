"""Trivy's JSON: vulnerabilities, secrets and misconfigurations, of a folder, an image or a cluster."""

import posixpath
import re
from functools import partial

from msgspec import Raw
from msgspec.structs import replace

from verifier.errors import BadInput
from verifier.packages.names import image_name, is_image_file
from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document, fields_of, items_of, value_of
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    chain_to,
    cited,
    dig,
    package,
    paragraphs,
)
from verifier.report import Component, Discovery, Rule, Run, Secret, Tool
from verifier.subjects.package import LANGUAGE_PACKAGES, SYSTEM_PACKAGES

FORMAT = "Trivy JSON"

_FOLDERS = ("filesystem", "repository")
_PACKAGE_CLASSES = {"lang-pkgs": LANGUAGE_PACKAGES, "os-pkgs": SYSTEM_PACKAGES}


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing, image, within = ScanFiling(document.name), "", ""
    artifact, kind = loose.line(document.get("ArtifactName")), loose.text(document.get("ArtifactType"))
    if kind == "container_image":
        tags = loose.texts(dig(document.get("Metadata"), "RepoTags"))
        image = tags[0] if tags and is_image_file(artifact) else artifact
        within = image_name(image) or "an image"
    elif kind and kind not in _FOLDERS and kind not in ("cyclonedx", "spdx"):
        within = artifact
    folder = artifact if kind == "filesystem" else ""
    _results(filing, document.items or _list(document.name, document.fields.get("Results")), within, image, folder)
    for field in ("Resources", "Vulnerabilities", "Misconfigurations") if "ClusterName" in document.fields else ():
        for resource in (fields_of(each) or {} for each in _list(document.name, document.fields.get(field))):
            name = "/".join(
                filter(None, (loose.line(value_of(resource.get(k))) for k in ("Namespace", "Kind", "Name")))
            )
            if error := loose.text(value_of(resource.get("Error"))):
                filing.error(f"{name}: {error}")
            _results(filing, _list(document.name, resource.get("Results")), name or "the cluster", "", "")
    tool = Tool("Trivy", loose.name(dig(document.get("Trivy"), "Version")))
    is_file = filing.manifests == [loose.path(folder)]
    run = filing.finish(tool, FORMAT, loose.moment(document.get("CreatedAt")))
    return replace(run, folder=loose.path(posixpath.dirname(folder) if is_file else folder).rstrip("/"))


def _list(name: str, raw: Raw | None) -> list[Raw]:
    if (items := items_of(raw)) is None and value_of(raw) is not None:
        raise BadInput(f"{name} is not valid Trivy JSON: its results must be lists.")
    return items or []


def _results(filing: ScanFiling, results: list[Raw], within: str, image: str, folder: str) -> None:
    targets = list(map(fields_of, results))
    # Trivy lists packages also when it looks only for secrets, so the list alone does not show that they were checked.
    checked = any("Vulnerabilities" in fields for fields in targets if fields)
    for number, fields in enumerate(targets, 1):
        if fields is None:
            filing.skip(f"target {number} is not an object")
        else:
            _Target(filing, fields, within, image, folder).read(checked)


class _Target:
    def __init__(self, filing: ScanFiling, fields: dict[str, Raw], within: str, image: str, folder: str) -> None:
        self._filing, self._fields, self._within, self._image = filing, fields, within, image
        self._class, self._type, name = (loose.line(value_of(fields.get(key))) for key in ("Class", "Type", "Target"))
        if not within and (system := re.fullmatch(r"(\S+) \(.+\)", name)):  # Such as `shop:1.2 (alpine 3.20)`.
            self._within, self._image = image_name(system[1]), system[1]
        is_the_file = posixpath.basename(folder) == name
        self._path = loose.path(folder if is_the_file else posixpath.join(folder, name))
        self._parents: dict[str, list[str]] = {}
        self._chains: dict[str, tuple[str, ...]] = {}

    def read(self, checked: bool) -> None:
        filing, name = self._filing, self._filing.name
        listed = [loose.mapping(value_of(each)) for each in _list(name, self._fields.get("Packages"))]
        direct = {loose.text(each.get("ID")) for each in listed if each.get("Relationship") == "direct"}
        for each in listed if self._class != "os-pkgs" else ():
            for child in set(loose.texts(each.get("DependsOn"))) - direct:
                self._parents.setdefault(child, []).append(loose.text(each.get("ID")))
        if (self._class in _PACKAGE_CLASSES and (checked or not listed)) or "Vulnerabilities" in self._fields:
            target = f"{self._within} {_PACKAGE_CLASSES.get(self._class, '')}".rstrip()  # See `--pkg-types`.
            (filing.targets if self._within else filing.manifests).append(target if self._within else self._path)
        readers = {
            "Vulnerabilities": self._vulnerability,
            "Misconfigurations": self._misconfiguration,
            "Secrets": self._secret,
        }
        for field, read_one in readers.items():
            filing.read_each(_list(name, self._fields.get(field)), read_one)
        for _ in _list(name, self._fields.get("Licenses")):
            filing.leave_out("a licence", Harmless.NO_FINDING)
        for ignored in loose.mappings(value_of(self._fields.get("ExperimentalModifiedFindings"))):
            if ignored.get("Type") == "vulnerability":
                filing.read_each([ignored.get("Finding")], partial(self._vulnerability, suppressed=True))

    def _vulnerability(self, item: Item, suppressed: bool = False) -> None:
        get, node = item.get, loose.text(item.get("PkgID"))
        if node not in self._chains:
            self._chains[node] = tuple(chain_to(node, self._parents))
        scores = loose.mapping(get("CVSS"))
        scored = loose.mapping(scores.get(loose.text(get("SeveritySource"))) or next(iter(scores.values()), None))
        in_image = loose.path(get("PkgPath")) or ("" if self._class == "os-pkgs" or " (" in self._path else self._path)
        found = replace(
            package(get("PkgName"), get("InstalledVersion"), self._type, dig(item, "PkgIdentifier", "PURL")),
            fixed=loose.line(get("FixedVersion")),
            advisories=loose.texts(get("VendorIDs"))
            if self._class == "lang-pkgs"
            else (),  # A system's cover many CVEs.
            path="" if self._within else self._path,
            within=self._within,
            image=self._image,
            file=in_image if self._within else loose.path(get("PkgPath")),
            pulled_in_by=self._chains[node],
            vector=loose.text(scored.get("V40Vector") or scored.get("V3Vector")),
        )
        rule = loose.line(get("VulnerabilityID"))
        advisory = self._filing.rules.get(rule) or Rule(
            rule, loose.line(get("Title")), loose.text(get("Description")), loose.text(get("PrimaryURL"))
        )
        severity = self._filing.severity(get("Severity"), cvss=scored.get("V3Score"))
        self._filing.add_package(found, advisory, severity, cwe=loose.cwes(get("CweIDs")), suppressed=suppressed)

    def _misconfiguration(self, item: Item) -> None:
        if item.get("Status") == "PASS":
            self._filing.leave_out(loose.name(item.get("ID")), Harmless.NO_FINDING)
            return
        cause, title = loose.mapping(item.get("CauseMetadata")), loose.line(item.get("Title"))
        code = [each for each in loose.mappings(dig(cause, "Code", "Lines")) if each.get("IsCause")]
        quote = "\n".join(loose.quote(each.get("Content")) for each in code)
        lines = loose.lines(cause.get("StartLine"), cause.get("EndLine"))
        # A chart's lines are those of its rendered text, and Trivy masks secrets in what it quotes.
        quote, lines = ("", None) if self._type == "helm" else ("" if "***" in quote else quote, lines)
        rule = Rule(
            loose.line(item.get("ID")), title, loose.text(item.get("Description")), loose.text(item.get("PrimaryURL"))
        )
        self._filing.add(
            Discovery(
                id="",
                title=title,
                rule=self._filing.describe(rule),
                claim=paragraphs(item.get("Message"), fix=item.get("Resolution"), file=self._within and self._path),
                severity=self._filing.severity(item.get("Severity")),
                component=Component(self._within) if self._within else None,
                exhibits=() if self._within else cited(self._path, lines, quote),
                suppressed=item.get("Status") == "EXCEPTION",
            )
        )

    def _secret(self, item: Item) -> None:
        line, quote = loose.integer(item.get("StartLine")), loose.quote(item.get("Match"))
        secret = Secret(path=self._path, line=line, within=self._within, masked_line=quote)
        rule, severity = loose.line(item.get("RuleID")), self._filing.severity(item.get("Severity"))
        self._filing.add_secret(secret, rule, loose.line(item.get("Title")), severity, item.get("EndLine"))
