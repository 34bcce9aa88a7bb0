"""`npm audit --json`, of npm 7 and later, and of npm 6 and pnpm. It does not name the lock file that it read."""

import re
from functools import partial

from msgspec.structs import replace

from verifier.json_value import Json
from verifier.readers import loose
from verifier.readers.account import Harmless
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    chain_to,
    dig,
    package,
    paragraphs,
)
from verifier.report import Rule, Run, Tool

FORMAT = "npm audit JSON"

_MANIFEST = "package-lock.json"


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing = ScanFiling(document.name)
    if error := loose.mapping(document.get("error")):
        why = loose.line(error.get("summary") or document.get("message") or error.get("code"))
        filing.unfinished(f"the audit failed ({loose.name(why)})")
    elif (
        type(
            listed := document.get("vulnerabilities")
            if "auditReportVersion" in document.fields
            else document.get("advisories")
        )
        is not dict
    ):
        filing.unfinished("it lists no vulnerabilities")
    else:
        filing.manifests.append(_MANIFEST)
        parents = {
            name: () if dig(each, "isDirect") else loose.texts(dig(each, "effects")) for name, each in listed.items()
        }
        read_one = (
            partial(_package, filing, parents)
            if "auditReportVersion" in document.fields
            else partial(_advisory, filing)
        )
        filing.read_each(list(listed.values()), read_one)
    return filing.finish(Tool("npm audit"), FORMAT)


def _id_of(item: Item, number: Json) -> str:
    found = re.search(r"GHSA(?:-\w{4}){3}", f"{item.get('github_advisory_id')} {item.get('url')}")
    return found[0] if found else loose.line(number) and f"NPM-{loose.line(number)}"


def _package(filing: ScanFiling, parents: dict[str, tuple[str, ...]], item: Item) -> None:
    """It states no installed version. That is taken from the lock file, if the source has it."""
    name, fix = loose.line(item.get("name")), item.get("fixAvailable")
    if not (advisories := loose.mappings(item.get("via"))) and item.get("via"):
        filing.leave_out(f"{name}, which only depends on an affected package", Harmless.REPEAT)
        return
    advice = "`npm audit fix` upgrades it." if fix is True else ""
    if type(fix) is dict:
        major = ", a major upgrade" if fix.get("isSemVerMajor") else ""
        advice = f"npm would install {loose.line(fix.get('name'))} {loose.line(fix.get('version'))}{major}."
    for each in advisories:
        affected, url = loose.line(each.get("range")), loose.text(each.get("url"))
        found = replace(
            package(name, "", "npm"),
            fixed=end[1] if (end := re.search(r"<(\d\S*)$", affected)) else "",
            path=_MANIFEST,
            pulled_in_by=tuple(chain_to(name, parents)),
            vector=loose.text(dig(each, "cvss", "vectorString")),
        )
        advisory = Rule(_id_of(each, each.get("source")), loose.line(each.get("title")), url=url)
        severity = filing.severity(each.get("severity"), item.get("severity"))
        filing.add_package(found, advisory, severity, cwe=loose.cwes(each.get("cwe")), advice=advice)


def _advisory(filing: ScanFiling, item: Item) -> None:
    told = paragraphs(item.get("overview"), fix=item.get("recommendation"))
    advisory = Rule(_id_of(item, item.get("id")), loose.line(item.get("title")), told, loose.text(item.get("url")))
    for installed in loose.mappings(item.get("findings")) or [{}]:
        chain = min((each.split(">") for each in loose.texts(installed.get("paths"))), key=len, default=[])
        found = replace(
            package(item.get("module_name"), installed.get("version"), "npm"),
            fixed=", ".join(re.findall(r">= ?(\d[\w.+-]*)", loose.text(item.get("patched_versions")))),
            advisories=loose.texts(item.get("cves")),
            path=_MANIFEST,
            pulled_in_by=tuple(each.strip() for each in chain[:-1] if each.strip() != "."),
        )
        filing.add_package(found, advisory, filing.severity(item.get("severity")), cwe=loose.cwes(item.get("cwe")))
