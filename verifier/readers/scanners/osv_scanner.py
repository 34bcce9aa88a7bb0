"""OSV-Scanner's JSON. Each vulnerability is a whole OSV record."""

from functools import partial

from msgspec.structs import replace

from verifier.packages.names import comparable_name
from verifier.packages.upgrades import compare
from verifier.readers import loose
from verifier.readers.document import Document, items_of
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
    package,
)
from verifier.report import Package, Rule, Run, Tool
from verifier.vocabulary import Severity

FORMAT = "OSV-Scanner JSON"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)

    def source(item: Item) -> None:
        path, is_image = loose.path(dig(item, "source", "path")), "image_metadata" in document.fields
        filing.filed(shows_work=False)
        (filing.targets if is_image else filing.manifests).append("the image" if is_image else path)
        for each in loose.mappings(item.get("packages")):
            about = loose.mapping(each.get("package"))
            found = package(
                about.get("name") or path.rpartition("/")[2],
                about.get("version") or about.get("commit"),
                about.get("ecosystem"),
            )
            found = replace(found, within="the image", file=path) if is_image else replace(found, path=path)
            read_one = partial(_vulnerability, filing, found, loose.mappings(each.get("groups")))
            filing.read_each(loose.sequence(each.get("vulnerabilities")), read_one, "vulnerability")

    filing.read_each(items_of(document.fields.get("results")), source, "source")
    return filing.finish(Tool("osv-scanner"), FORMAT)


def _vulnerability(filing: ScanFiling, found: Package, groups: list[Item], record: Item) -> None:
    """A group holds the records that are aliases of each other. Only some of them have a severity."""
    rule, own = loose.line(record.get("id")), loose.mapping(record.get("database_specific"))
    group = next((each for each in groups if rule in loose.texts(each.get("ids"))), {})
    vectors = [loose.text(each.get("score")) for each in loose.mappings(record.get("severity"))]
    found = replace(
        found,
        fixed=_fixed(record, found),
        advisories=(*loose.texts(record.get("aliases")), *loose.texts(group.get("ids"))),
        vector=next((each for each in vectors if each.startswith("CVSS:")), ""),
    )
    if rule.startswith("MAL-"):  # A malicious package has no score.
        severity = Severity.CRITICAL
    else:
        severity = filing.severity(own.get("severity"), cvss=group.get("max_severity"))
    advisory = Rule(
        rule, loose.line(record.get("summary")), loose.text(record.get("details")), f"https://osv.dev/{rule}"
    )
    filing.add_package(found, advisory, severity, cwe=loose.cwes(own.get("cwe_ids")))


def _fixed(record: Item, found: Package) -> str:
    """The fixes of this package that are not behind its version."""
    fixes = [
        fix
        for affected in loose.mappings(record.get("affected"))
        if comparable_name(loose.text(dig(affected, "package", "name"))) == comparable_name(found.name)
        for span in loose.mappings(affected.get("ranges"))
        if span.get("type") != "GIT"
        for event in loose.mappings(span.get("events"))
        if (fix := loose.text(event.get("fixed"))) and compare(fix, found.version) not in (-1, 0)
    ]
    return ", ".join(dict.fromkeys(fixes))
