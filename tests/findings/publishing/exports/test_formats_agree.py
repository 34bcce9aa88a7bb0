"""Every format, by every way out, says of each finding what its page says."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import lxml.html
import pytest
from click.testing import CliRunner

from findings.access import access_project
from findings.dates import format_day
from findings.merging.actions.merge import merge
from findings.models import Project
from findings.publishing.actions.correct import correct
from findings.publishing.actions.retract import retract
from findings.triage.actions.dispute import dispute
from findings.triage.actions.reopen import reopen
from findings.upkeep.actions.purge_text import purge_text
from reviewapp.cli import main
from reviewapp.exporting import FORMATS
from tests.findings.publishing.disclosing import days_ahead, embargo, record_disclosure
from tests.support.desk import claim, exhibit
from tests.support.publishing import ALONE, LOW, edit
from tests.support.tokens import api_client

pytestmark = pytest.mark.slow

ATOM = "{http://www.w3.org/2005/Atom}"
LEAK = "otter-lamp-41"
NOTICE = re.compile(r"(?:Correction|Retraction) \d, \d+ \w+ \d{4}, by an \w+|Disputed|Embargoed until \d+ \w+ \d{4}")
WORDS = re.compile(r"said\d+|otter-lamp-41")
ABSENT = object()  # The format has no place for it.


def record(title, severity, cve, notices):
    """`notices` is the text in which the format prints them."""
    return {"title": title, "severity": severity, "cve": cve or "", "notices": NOTICE.findall(notices)} | {
        "words": WORDS.findall(notices)
    }


def read_html(text):
    def one(article):
        pairs = {each.text: each.getnext().text_content() for each in article.iter("dt")}
        badges = article.xpath("string(.//p[@class='facts'])").lower()
        severity = re.findall(r"\b(?:critical|high|medium|low|info)\b", badges)[-1]
        notices = "\n".join(each.text_content() for each in article.find_class("alert"))
        return record(article.findtext(".//h1"), severity, pairs.get("CVE"), notices)

    return [one(each) for each in lxml.html.fromstring(text).xpath("//article[@class='advisory']")]


def read_markdown(text):
    def one(part):
        cve, notices = re.search(r"\*\*CVE:\*\* (\S+)", part), "\n".join(re.findall(r"(?m)^> .*", part))
        title = part.partition("\n")[0].partition(": ")[2].replace("\\", "")
        return record(title, re.search(r"\*\*Severity: .*?(\w+)\.\*\*", part)[1], cve and cve[1], notices)

    return [one(part) for part in text.split("\n# ")[1:]]


def read_rows(rows):
    return [record(row["title"], row["severity"], row["cve"], "\n".join(row["notices"])) for row in rows]


def read_csv(text):
    return read_rows(row | {"notices": [row["notices"]]} for row in csv.DictReader(io.StringIO(text)))


def read_sarif(text):
    results = [
        (each["message"]["text"], each["properties"]["proofdesk"]) for each in json.loads(text)["runs"][0]["results"]
    ]
    return [record(message.partition("\n")[0], own["severity"], own.get("cve"), message) for message, own in results]


def read_osv(text):
    return [
        record(
            each["summary"], each["database_specific"]["severity"].lower(), *each.get("aliases", [""]), each["details"]
        )
        for each in json.loads(text)
    ]


def read_cve(text):
    def one(cve, cna):
        notices = cna["descriptions"][0]["value"] if "title" in cna else "\n".join(cna["x_draft"]["notices"])
        return record(cna.get("title", ABSENT), cna["x_draft"]["severity"], cve, notices)

    return [one(each["cveMetadata"]["cveId"], each["containers"]["cna"]) for each in json.loads(text)]


def read_openvex(text):
    statements = [(each["vulnerability"], each.get("status_notes", "")) for each in json.loads(text)["statements"]]
    return [record(named.get("description", ABSENT), ABSENT, named["name"], notes) for named, notes in statements]


def read_feed(text):
    def one(title, summary):
        severity, cve = re.search(r"<p>(\w+)\. Unconfirmed", summary)[1], re.search(r"<p>CVE: ([\w-]+)", summary)[1]
        return record(title.partition(": ")[2], severity.lower(), cve, summary)

    entries = ElementTree.fromstring(text).findall(f"{ATOM}entry")
    return [one(each.findtext(f"{ATOM}title"), each.findtext(f"{ATOM}summary")) for each in entries]


READERS = {
    "html": read_html,
    "markdown": read_markdown,
    "json": lambda text: read_rows(json.loads(text)["findings"]),
    "csv": read_csv,
    "sarif": read_sarif,
    "github-sarif": read_sarif,
    "osv": read_osv,
    "cve": read_cve,
    "openvex": read_openvex,
}


def assert_agree(records, pages, where):
    """Each finding here has a CVE id of its own."""
    records = sorted(records, key=lambda each: each["cve"])
    assert [each["cve"] for each in records] == [each["cve"] for each in pages], where
    for found, page in zip(records, pages, strict=True):
        assert {name: page[name] if value is ABSENT else value for name, value in found.items()} == page, where


@pytest.fixture
def draft(desk):
    """Makes publications 1 to 6, and returns the one finding that is neither published nor merged."""
    corrected, held, retracted, again, disputed, draft, merged = findings = desk.many(7)
    for number, finding in enumerate(findings, 1):
        record_disclosure(desk, finding, cve=f"CVE-2026-000{number}" if finding != merged else "CVE-2026-0001")
    edit(desk, disputed, title=f"It logs {LEAK}")
    desk.act(merge, merged, other=corrected.pk)
    for finding in findings[:5]:
        desk.publish(finding, waivers=ALONE, embargo_until=days_ahead(9) if finding in (held, retracted) else None)
    sinks = {line: exhibit(f"$step_{line} = {line};", line, path="app/many.php") for line in range(2, 9)}
    desk.scan(*(claim(sink, id=f"D{line}", title=f"Rescanned {line}") for line, sink in sinks.items()), scope="many")
    desk.act(correct, corrected, "approver", reason=f"said1 {LEAK}", vector=LOW)
    record_disclosure(desk, held, "approver", cve="CVE-2026-0020")
    embargo(desk, held, days_ahead(20))
    desk.act(retract, retracted, "approver", reason="said3")
    desk.act(retract, again, "approver", reason="said4")
    desk.act(reopen, again)
    record_disclosure(desk, again, cve="CVE-2026-0040")
    desk.publish(again, waivers=ALONE)
    desk.act(dispute, disputed, "tester", reason="Is it?")
    edit(desk, draft, title="Edited")
    desk.promote(draft)
    embargo(desk, draft, days_ahead(5))
    purge_text(access_project(desk.cast.owner, "shop"), text=LEAK, reason="It leaked.")
    Project.objects.update(is_public=True)
    return draft


def test_every_format_agrees_with_the_page(desk, draft, client, signed_in, monkeypatch):
    assert READERS.keys() == FORMATS.keys(), "a new format needs a reader here"
    monkeypatch.setattr("reviewapp.boot.ready", lambda: None)
    viewer, api, today = signed_in("viewer"), api_client(desk.project), format_day(days_ahead(0))
    addresses = [*(f"/p/shop/publications/{number}/" for number in range(1, 7)), f"/findings/{draft.pk}/approve/"]
    pages = [read_html(viewer.get(address).text)[0] for address in addresses]
    until = {days: f"Embargoed until {format_day(days_ahead(days))}" for days in (5, 9, 20)}
    assert pages == [
        record("Flaw 2", "low", "CVE-2026-0001", f"Correction 1, {today}, by an approver. said1"),
        record("Flaw 3", "high", "CVE-2026-0020", until[20]),
        record("Flaw 4", "high", "CVE-2026-0003", f"Retraction 1, {today}, by an approver. said3. {until[9]}"),
        record("Flaw 5", "high", "CVE-2026-0004", f"Retraction 1, {today}, by an approver. said4"),
        record("It logs [REDACTED]", "high", "CVE-2026-0005", "Disputed"),
        record("Rescanned 5", "high", "CVE-2026-0040", ""),
        record("Edited", "high", "CVE-2026-0006", until[5]),
    ]

    def chosen(*numbers):
        return sorted((pages[number - 1] for number in numbers), key=lambda each: each["cve"])

    expected = {
        "": chosen(1, 5, 6),
        "embargoed": chosen(1, 2, 3, 5, 6, 7),
        "published embargoed": chosen(1, 2, 3, 4, 5, 6),
        "public": chosen(1, 4, 5, 6),
    }
    for flag, shown in expected.items():
        for name, read in READERS.items():
            query = f"?format={name}" + "".join(f"&{each}=true" for each in flag.split())
            command = ["export", "--project", "shop", "--format", name, *(f"--{each}" for each in flag.split())]
            ways = {
                "page": viewer.get(f"/p/shop/export/{query}").getvalue(),
                "API": api.get(f"/api/v1/projects/shop/export{query}").getvalue(),
                "command": CliRunner().invoke(main, command).stdout_bytes,
            }
            live = [page for page in shown if "Retraction" not in "".join(page["notices"])]
            for way, content in ways.items():
                records = read(content.decode("utf-8-sig"))
                assert_agree(records, live if name == "github-sarif" else shown, f"{query} from the {way}")
                assert LEAK.encode() not in content

    listed = {
        route: api.get(f"/api/v1/projects/shop/{route}?embargoed=true").json()["items"]
        for route in ("findings", "publications")
    }
    assert_agree(
        read_rows(row for row in listed["findings"] if not row["merged_into"]), expected["embargoed"], "findings"
    )
    assert_agree(read_rows(listed["publications"]), expected["published embargoed"], "publications")
    assert_agree(read_feed(client.get("/advisories/shop/feed.xml").text), expected["public"], "the feed")
    public = [read_html(client.get(f"/advisories/shop/{number}/").text) for number in range(1, 7)]
    assert public == [[pages[0]], [], [], *([page] for page in pages[3:6])]
