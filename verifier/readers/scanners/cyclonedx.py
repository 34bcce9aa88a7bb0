"""A CycloneDX 1.4 or later document that lists vulnerabilities, as JSON or XML."""

from msgspec.structs import replace

from verifier.errors import BadInput
from verifier.json_value import Json
from verifier.packages.names import image_name, read_purl
from verifier.readers import loose
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    chain_to,
    dig,
    package,
    paragraphs,
)
from verifier.readers.xml_values import root_name, text_of, xml_value
from verifier.report import Package, Rule, Run, Tool

FORMAT = "CycloneDX"

_DISMISSED = ("not_affected", "false_positive")
_PATH_PROPERTIES = ("syft:location:0:path", "aquasecurity:trivy:FilePath")


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    bom = xml_value(document) if root_name(document) else loose.mapping(document.value)
    if "vulnerabilities" not in bom:
        raise BadInput(
            f"{document.name} is a CycloneDX document with no list of vulnerabilities, so it does not show that "
            "a scan ran. Scan it, as with `grype sbom:FILE -o json`, and pass that report. "
            "The extension of CycloneDX 1.3 and earlier is not read."
        )
    filing, metadata = ScanFiling(document.name), loose.mapping(bom.get("metadata"))
    reader = _Bom(filing, bom, loose.mapping(metadata.get("component")))
    filing.read_each(_listed(bom, "vulnerabilities", "vulnerability"), reader.vulnerability, "vulnerability")
    tools = loose.mappings(
        _listed(metadata, "tools", "tool") or _listed(metadata.get("tools"), "components", "component")
    )
    name = loose.name(tools[0].get("name")) if tools else ""
    tool = Tool(f"{name} (CycloneDX)" if name else FORMAT, loose.name(tools[0].get("version")) if tools else "")
    return filing.finish(tool, FORMAT, loose.moment(metadata.get("timestamp")))


def _listed(item: Json, field: str, each: str) -> list[Json]:
    """XML wraps a list's items in an element of their own."""
    value = dig(item, field)
    return loose.sequence((value.get(each) if type(value) is dict else value) or None)


def _field(item: Item, name: str) -> str:
    return loose.line(item.get(name) or item.get(f"@{name}"))


class _Bom:
    def __init__(self, filing: ScanFiling, bom: Item, product: Item) -> None:
        self._filing, self._image = filing, _field(product, "name") if _field(product, "type") == "container" else ""
        self._within = image_name(self._image) or _field(product, "name") or "the bill of materials"
        filing.targets.append(self._within)
        self._components = {_field(product, "bom-ref"): product}
        waiting = loose.mappings(_listed(bom, "components", "component"))
        while waiting:
            each = waiting.pop()
            self._components[_field(each, "bom-ref") or _field(each, "purl")] = each
            waiting += loose.mappings(_listed(each, "components", "component"))
        self._parents: dict[str, list[str]] = {}
        for each in loose.mappings(_listed(bom, "dependencies", "dependency")):
            children = [
                *loose.texts(each.get("dependsOn")),
                *(_field(c, "ref") for c in loose.mappings(each.get("dependency"))),
            ]
            for child in children:
                self._parents.setdefault(child, []).append(_field(each, "ref"))

    def vulnerability(self, item: Item) -> None:
        filing, ratings = self._filing, loose.mappings(_listed(item, "ratings", "rating"))
        stated = (
            loose.severity(each.get("severity")) or loose.severity(each.get("score"), scores=True) for each in ratings
        )
        worst = max(filter(None, stated), key=lambda each: each.rank, default=None)
        told = paragraphs(item.get("description"), detail=item.get("detail"))
        advisory = Rule(_field(item, "id"), help=told, url=loose.text(dig(item, "source", "url")))
        state = loose.text(dig(item, "analysis", "state"))
        for target in loose.mappings(_listed(item, "affects", "target")):
            versions = loose.mappings(_listed(target, "versions", "version"))
            found = replace(
                self._package(_field(target, "ref").rpartition("#")[2]),
                fixed=", ".join(v for e in versions if e.get("status") == "unaffected" and (v := _field(e, "version"))),
                advisories=loose.texts([dig(each, "id") for each in _listed(item, "references", "reference")]),
                vector=next((v for each in ratings if (v := _field(each, "vector")).startswith("CVSS:")), ""),
            )
            filing.add_package(
                found,
                advisory,
                worst or filing.severity(*(each.get("severity") for each in ratings)),
                cwe=loose.cwes(_listed(item, "cwes", "cwe")),
                advice=loose.line(item.get("recommendation")),
                suppressed=state in _DISMISSED or state.startswith("resolved"),
            )

    def _package(self, ref: str) -> Package:
        component = self._components.get(ref, {"purl": ref})
        purl, name, group = (_field(component, each) for each in ("purl", "name", "group"))
        name = (read_purl(purl)[0] or f"{group}/{name}") if group else name
        properties = {
            _field(e, "name"): e.get("value") or text_of(e)
            for e in loose.mappings(_listed(component, "properties", "property"))
        }
        chain = [self._components.get(each, {}) for each in chain_to(ref, self._parents)]
        # Trivy lists each lock file as an application, above its packages.
        locks = [_field(e, "name") for e in chain[1:] if _field(e, "type") == "application" and not _field(e, "purl")]
        file = loose.path(next(iter(locks), loose.first(properties, *_PATH_PROPERTIES))).lstrip("/")
        in_source = bool(file) and not self._image
        return replace(
            package(name, component.get("version"), purl=purl),
            path=file if in_source else "",
            within=self._within,
            image=self._image,
            file="" if in_source else file,
            pulled_in_by=tuple(_field(each, "name") for each in chain[1:] if _field(each, "purl")),
        )
