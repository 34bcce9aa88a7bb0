"""WPScan's JSON: what is known of a site's WordPress, plugins and themes, and what it exposes."""

from datetime import UTC, datetime
from functools import partial

from msgspec.structs import replace

from verifier.readers import loose
from verifier.readers.document import Document
from verifier.readers.scanners.filing import (
    Item,
    ScanFiling,
    dig,
)
from verifier.report import Discovery, Endpoint, Package, Rule, Run, Secret, Tool
from verifier.subjects.endpoint import place_of
from verifier.vocabulary import Severity

FORMAT = "WPScan JSON"

# What a site gives away, by WPScan's field or type. It rates none of these.
_EXPOSED = {
    "config_backups": "A backup of wp-config.php can be downloaded",
    "db_exports": "A database export can be downloaded",
}
_WORTH_A_LOOK = ("backup_db", "debug_log", "duplicator_installer_log", "emergency_pwd_reset_script", "upload_sql_dump")


def read(documents: list[Document]) -> list[Run]:
    return [_read(document) for document in documents]


def _read(document: Document) -> Run:
    filing, scan = ScanFiling(document.name), loose.mapping(document.value)
    site = place_of(loose.text(scan.get("target_url"))).url.rstrip("/")
    if why := loose.line(scan.get("scan_aborted")):
        filing.unfinished(f"the scan was aborted ({loose.name(why)})")
    elif why := loose.line(dig(scan, "vuln_api", "error") or dig(scan, "vuln_api", "http_error")):
        filing.error(why.partition("\n")[0])
    elif "not_fully_configured" in scan:
        filing.unfinished("the site is not installed yet")
    core = loose.mapping(scan.get("version"))
    themes = [
        scan.get("main_theme"),
        *loose.sequence(dig(scan, "main_theme", "parents")),
        *loose.mapping(scan.get("themes")).values(),
    ]
    parts = [
        {"slug": "WordPress", "version": core} if core else {},
        *themes,
        *loose.mapping(scan.get("plugins")).values(),
    ]
    for part in filter(None, loose.mappings(parts)):
        found = Package(
            name=loose.line(part.get("slug")), version=loose.line(dig(part, "version", "number")), within=site
        )
        filing.targets.append(f"{site} {found.name}")  # It looks only for the plugins that it was asked to.
        listed = [
            *loose.sequence(part.get("vulnerabilities")),
            *loose.sequence(dig(part, "version", "vulnerabilities")),
        ]
        filing.read_each(listed, partial(_vulnerability, filing, found), "vulnerability")
    filing.read_each(loose.sequence(scan.get("interesting_findings")), partial(_observation, filing), "observation")
    for field, title in _EXPOSED.items():
        for url in loose.mapping(scan.get(field)):
            filing.add_endpoint(
                Discovery(id="", title=title, rule=field, severity=Severity.HIGH), Endpoint(address=url, method="GET")
            )
    for url, script in loose.mapping(scan.get("timthumbs")).items():
        found = Package(name="timthumb", version=loose.line(dig(script, "version", "number")), within=site, file=url)
        filing.read_each(
            loose.sequence(dig(script, "vulnerabilities")), partial(_vulnerability, filing, found), "vulnerability"
        )
    for user, guessed in loose.mapping(scan.get("password_attack")).items():
        password = Secret(
            within=f"the account {user} of {site}", values=loose.texts(dig(guessed, "password")), verified=True
        )
        filing.add_secret(password, "password_attack", "A password was guessed", Severity.CRITICAL)
    ended = loose.integer(scan.get("stop_time"))
    tool = Tool("WPScan", loose.name(dig(scan, "banner", "version")))
    return filing.finish(tool, FORMAT, datetime.fromtimestamp(ended, UTC) if ended else None)


def _vulnerability(filing: ScanFiling, found: Package, item: Item) -> None:
    references, title = loose.mapping(item.get("references")), loose.line(item.get("title"))
    own = next(iter(loose.texts(references.get("wpvulndb"))), "")
    found = replace(
        found,
        fixed=loose.line(item.get("fixed_in")),
        advisories=tuple(f"CVE-{each.removeprefix('CVE-')}" for each in loose.texts(references.get("cve"))),
        vector=loose.text(dig(item, "cvss", "vector")),
    )
    url = f"https://wpscan.com/vulnerability/{own}" if own else ""
    advisory = Rule(f"WPVDB-{own}" if own else title, title, "\n".join(loose.texts(references.get("url"))), url)
    advice = "" if found.version else "WPScan could not tell the installed version, so it lists every known flaw."
    filing.add_package(found, advisory, filing.severity(cvss=dig(item, "cvss", "score")), advice=advice)


def _observation(filing: ScanFiling, item: Item) -> None:
    kind, url = loose.line(item.get("type")), loose.text(item.get("url"))
    title = loose.line(item.get("to_s")).replace(url, "").strip(": ") or kind.replace("_", " ").capitalize()
    severity = Severity.MEDIUM if kind in _WORTH_A_LOOK else Severity.INFO
    observed = "\n".join(loose.texts(item.get("interesting_entries")))
    filing.add_endpoint(
        Discovery(id="", title=title, rule=kind, severity=severity), Endpoint(address=url, observed=observed)
    )
