from email.message import EmailMessage

import pytest

from tests.support.desk import claim, run_file
from tests.support.written import coupon_report, report
from tests.verifier.readers.reading import read_saved, zipped
from verifier import limits
from verifier.errors import BadInput
from verifier.readers import require_scan


def read(text, name="report.md"):
    (run,) = read_saved(name, text if isinstance(text, bytes) else text.encode()).runs
    return run


def facts(text, name="report.md"):
    return [
        (each.title, each.severity if each.details.severity_stated else None, each.details.reporter)
        for each in read(text, name).discoveries
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Tiny Test Otter\n\nhigh\n\n# The `export` runs input\n\n## Summary\nIt does.",
            ("The export runs input", "high", "Tiny Test Otter"),
        ),
        (
            "# Security report\n\n**Title:** Open redirect\n**Risk**: LOW\n- Reported by: Ada <ada@example.test>",
            ("Open redirect", "low", "Ada"),
        ),
        ("# Stored XSS\n\n## Severity\n\nCritical (9.6)\n\n## Details\nIt is.", ("Stored XSS", "critical", "")),
        ("# Stored XSS\n\n| Severity | Medium |\n| Author | Bo Test |", ("Stored XSS", "medium", "Bo Test")),
        (
            "Hi team,\n\nThe login has no rate limit. I tried.\n\nBest regards,\nCy Test",
            ("The login has no rate limit.", None, "Cy Test"),
        ),
        ("```markdown\n# [High] Path traversal\n\nIt has a low limit.\n```", ("[High] Path traversal", "high", "")),
    ],
)
def test_the_title_the_severity_and_the_reporter_are_taken_where_people_put_them(text, expected):
    assert facts(text) == [expected]


def test_it_keeps_its_whole_text_its_file_name_and_its_ids():
    vector = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N"
    text = report(more=f"It is like CVE-2020-1111.\n\nCWE-78, CVE-2026-12345, {vector}")
    (each,) = read(text, "inbox/ada.md").discoveries
    assert (each.claim, each.details.origin, each.cwe, each.cve) == (text, "ada.md", (78,), "CVE-2026-12345")
    assert each.details.vector == vector


def test_an_audit_gives_a_finding_for_each_of_its_numbered_ones():
    text = (
        "# Audit of Shop\n\nAuditor: Ada Test\n\n- [H-01] Shell\n- [M-2] Coupon\n\n# High\n\n## [H-01] "
        "Shell\n\nOne.\n\n"
        "```\n## L-9 is no heading\n```\n\n# Medium findings\n\n## M-2: Coupon\n\nTwo.\n\n## Finding 3 - "
        "Cookie\n\nSeverity: Low\n"
    )
    assert facts(text) == [
        ("H-01: Shell", "high", "Ada Test"),
        ("M-2: Coupon", "medium", "Ada Test"),
        ("Finding 3: Cookie", "low", "Ada Test"),
    ]
    assert len(facts("# One flaw\n\n## Details\n\n### Issue 1\nThis.\n\n### Issue 2\nThat.\n")) == 1


def test_a_mail_is_read_with_its_text_attachments_and_says_what_it_could_not_read():
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Zoë Test <zoe@example.test>", "Fwd: Café export runs input"
    mail.set_content("Voilà. Severity: see the attachment.", charset="latin-1", cte="8bit")
    mail.add_alternative("<p>Voil&agrave;.</p>", subtype="html")
    mail.add_attachment("Severity: High\n\n```php\nsystem( $cmd );\n```\n", filename="details.md")
    mail.add_attachment("send_basket(evil)\n", filename="poc.py")
    mail.add_attachment(b"%PDF-1.7", maintype="application", subtype="pdf", filename="more.pdf")
    run = read(mail.as_bytes(), "mail.EML")
    (each,) = run.discoveries
    assert (each.title, each.severity, each.details.reporter) == ("Café export runs input", "high", "Zoë Test")
    assert ("Voilà" in each.claim, [block.kind for block in each.details.blocks]) == (True, ["quote", "proof"])
    assert (run.status, run.warnings) == (
        "partial",
        ("mail.EML: its attachment more.pdf is no text, and was not read; skipped",),
    )


def test_a_mail_in_html_alone_keeps_its_code():
    mail = b"Subject: Flaw\nContent-Type: text/html\n\n<style>p{}</style><p>Here:</p><pre>a-&gt;run( $x );</pre>"
    assert [each.quote for each in read(mail, "a.eml").discoveries[0].exhibits] == ["a->run( $x );"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace(" ", "\xa0").encode(),
    ],
)
def test_other_line_ends_and_encodings_read_like_a_clean_report(saved):
    text = report(by="Zoë Test")
    assert read(saved(text), "REPORT.MD").discoveries[0].claim == read(text).discoveries[0].claim
    assert facts(saved(text)) == facts(text)


def test_a_forgotten_fence_does_not_swallow_the_report():
    text = "# Flaw\n\n```php\nfirst( $a );\n\n## Impact\n\nBad.\n\n```php\nsecond( $b );```\n"
    assert [each.quote.strip() for each in read(text).discoveries[0].exhibits] == ["first( $a );", "second( $b );"]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.md", b" \n", "a.md is empty. Paste or save"),
        ("a.txt", bytes(range(256)) * 9, "a.txt is binary, and no text. Save"),
        ("a.pdf", b"%PDF-1.7", "Save it as Markdown"),
        ("a.md", b"%PDF-1.7", "Save it as Markdown"),
        ("a.docx", zipped({"word/document.xml": "<w/>"}), "Save it as Markdown"),
        ("scan.sarif", b"Traceback (most recent call last):\n  File", "scan.sarif is not JSON"),
        ("scan.txt", b'{"version": "2.1.0", "runs": [', "scan.txt is cut off"),
        ("a.md", b"x " * limits.WRITTEN_CHARACTERS, "the limit for one report is 2,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_written_report_is_refused_with_what_to_do(name, data, words):
    with pytest.raises(BadInput, match=words):
        read(data, name)


def test_prose_cannot_pass_a_build():
    require_scan(read_saved("run.txt", run_file(claim())))
    with pytest.raises(BadInput, match="cannot pass or fail a build"):
        require_scan(read_saved("scan.txt", b"Traceback (most recent call last):\n"))


def test_a_folder_gives_a_finding_for_each_file_and_accounts_for_the_rest():
    files = {"README.md": "# Contest", "a/1.md": report(), "b/2.txt": coupon_report(), "a/shot.png": "x"}
    run = read(zipped(files), "batch.zip")
    assert ([each.details.origin for each in run.discoveries], run.status) == (["1.md", "2.txt"], "completed")
    assert read(zipped(files | {"3.md": "", "4.pdf": "%PDF-"}), "batch.zip").status == "partial"


def test_a_scanners_folder_with_its_own_prose_is_the_scanners():
    run = read(zipped({"run.json": run_file(claim()), "README.md": "# Read me", "report.md": report()}), "out.zip")
    assert (run.tool.name, run.status) == ("tiny", "completed")
    assert run.warnings == ("left out out.zip/README.md, out.zip/report.md (not a report)",)
    with pytest.raises(BadInput, match="cut off"):
        read(zipped({"scan.sarif": '{"runs": [', "report.md": report()}), "out.zip")


def test_quotes_past_the_limit_make_the_run_partial():
    run = read("# Flaw\n" + "".join(f"\nHere:\n```\nrun({n});\n```\n" for n in range(limits.WRITTEN_EXHIBITS + 1)))
    assert (run.status, len(run.discoveries[0].exhibits)) == ("partial", limits.WRITTEN_EXHIBITS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Hello,\n\nI hope you are well. The cart leaks.\n\ncommit abc123\nAuthor: Dev Test\n\nRegards,\nCy Test",
            ("The cart leaks.", None, "Cy Test"),
        ),
        ("# XSS\n\nIt is.\n\nRegards,\nSent from my phone", ("XSS", None, "")),
        (
            "From: Desk <d@example.test>\nSubject: XSS\n\n--- Forwarded message ---\nFrom: Cy Test <c@example.test>",
            ("XSS", None, "Cy Test"),
        ),
        ("# XSS\n\n## Severity\n\n- [ ] Critical\n- [x] Low", ("XSS", "low", "")),
        ("Sure! Here is a report:\n\n**XSS**\n\nRisk: Low-privileged users can do it", ("XSS", None, "")),
        ("# Security Vulnerability Report\n\n## XSS\n\nIt is.", ("XSS", None, "")),
    ],
)
def test_what_only_looks_like_a_title_a_severity_or_a_reporter_is_passed_over(text, expected):
    assert facts(text) == [expected]


def test_numbered_headings_are_findings_only_if_most_state_a_severity():
    audit = "# Review\n\n## {}: XSS{}\n\nIt is.\n\n## {}: SSRF\n\nSeverity: Low\n"
    assert facts(audit.format("SHOP-001", " (High)", "SHOP-002")) == [
        ("SHOP-001: XSS (High)", "high", ""),
        ("SHOP-002: SSRF", "low", ""),
    ]
    assert [len(facts(audit.format(1, rated, 2))) for rated in (" (High)", "")] == [2, 1]
    assert len(facts(audit.format("2.1", " (High)", "2.2") + "\n## 3. CSRF\n\nIt is.\n")) == 3
    assert len(facts("# XSS\n\n## 1. Impact (High)\n\nIt is.\n\n## 2. Likelihood (Low)\n\nIt is.")) == 1
