"""`pip-audit --format json`. It states no severity, and names no manifest."""

from functools import partial

from msgspec.structs import replace

from verifier.readers import loose
from verifier.readers.document import Document, items_of
from verifier.readers.loose import BadResult
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    package,
)
from verifier.report import Package, Rule, Run, Tool
from verifier.subjects.package import PYTHON_ENVIRONMENT

FORMAT = "pip-audit JSON"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)

    def dependency(item: Item) -> None:
        if why := loose.line(item.get("skip_reason")):
            filing.skip(f"pip-audit did not check {loose.name(item.get('name'))} ({loose.name(why)})")
            return
        if type(vulnerabilities := item.get("vulns")) is not list:
            raise BadResult("has no list of vulnerabilities")
        filing.filed()
        found = replace(package(item.get("name"), item.get("version"), "pypi"), within=PYTHON_ENVIRONMENT)
        filing.read_each(vulnerabilities, partial(vulnerability, found), "vulnerability")

    def vulnerability(found: Package, item: Item) -> None:
        found = replace(
            found, fixed=", ".join(loose.texts(item.get("fix_versions"))), advisories=loose.texts(item.get("aliases"))
        )
        rule = loose.line(item.get("id"))
        advisory = Rule(rule, help=loose.text(item.get("description")), url=f"https://osv.dev/{rule}")
        filing.add_package(found, advisory, filing.severity())

    if dependencies := document.items or items_of(document.fields.get("dependencies")):
        filing.targets.append(PYTHON_ENVIRONMENT)
        filing.read_each(dependencies, dependency, "dependency")
    else:
        filing.unfinished("it checked no package")
    return filing.finish(Tool("pip-audit"), FORMAT)
