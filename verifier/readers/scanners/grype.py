"""Grype's JSON."""

import posixpath
from functools import partial

from msgspec.structs import replace

from verifier.packages.names import image_name, is_image_file
from verifier.readers import loose
from verifier.readers.document import Document, items_of
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
    package,
)
from verifier.report import Rule, Run, Tool

FORMAT = "Grype JSON"

_LONGEST_SUMMARY = 120  # Grype has no titles. GitHub's advisories give it a summary as the description.


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing, source = ScanFiling(document.name), loose.mapping(document.get("source"))
    kind, target = loose.text(source.get("type")), source.get("target")
    image = within = folder = file = ""
    if kind == "image":
        image, tags = loose.line(dig(target, "userInput")), loose.texts(dig(target, "tags"))
        image = tags[0] if tags and is_image_file(image) else image
        within = image_name(image) or "an image"
        filing.targets.append(within)
    elif kind == "directory":
        folder = loose.path(target).rstrip("/")
        filing.manifests.append(f"{folder.rstrip('/')}/" if folder.strip("/") else "./")
    elif file := loose.path(target):
        filing.manifests.append(file)

    def match(item: Item, suppressed: bool = False) -> None:
        flaw, artifact = loose.mapping(item.get("vulnerability")), loose.mapping(item.get("artifact"))
        related = loose.mappings(item.get("relatedVulnerabilities"))
        place = next((loose.text(each.get("path")) for each in loose.mappings(artifact.get("locations"))), "")
        scores = [each for one in (flaw, *related) for each in loose.mappings(one.get("cvss"))]
        found = replace(
            package(artifact.get("name"), artifact.get("version"), artifact.get("type"), artifact.get("purl")),
            fixed=", ".join(loose.texts(dig(flaw, "fix", "versions") or flaw.get("fixedInVersion"))),
            advisories=loose.texts([each.get("id") for each in related]),
            path="" if within else file or loose.path(posixpath.join(folder, place.lstrip("/")) if place else ""),
            within=within,
            image=image,
            file=loose.path(place) if within else "",
            vector=next((v for each in scores if (v := loose.text(each.get("vector"))).startswith("CVSS:")), ""),
        )
        told = next((text for each in (flaw, *related) if (text := loose.text(each.get("description")))), "")
        summary = told if "\n" not in told and len(told) <= _LONGEST_SUMMARY else ""
        advisory = Rule(loose.line(flaw.get("id")), summary, told, loose.text(flaw.get("dataSource")))
        severity = filing.severity(*(each.get("severity") for each in (flaw, *related)))
        cwe = loose.cwes([each.get("cwe") for each in loose.mappings(flaw.get("cwes"))])
        filing.add_package(found, advisory, severity, cwe=cwe, suppressed=suppressed)

    if (matches := items_of(document.fields.get("matches"))) is None:
        filing.unfinished("it holds no list of matches")
    filing.read_each(matches, match, "match")
    filing.read_each(items_of(document.fields.get("ignoredMatches")), partial(match, suppressed=True), "ignored match")
    descriptor = loose.mapping(document.get("descriptor"))
    tool = Tool("grype", loose.name(descriptor.get("version")))
    run = filing.finish(tool, FORMAT, loose.moment(descriptor.get("timestamp")))
    return replace(run, folder=(folder or posixpath.dirname(file)).rstrip("/"))
