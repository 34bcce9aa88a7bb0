import json

from django.core.files.uploadedfile import SimpleUploadedFile

from findings.importing.add_source import add_source
from tests.support.forms import Person
from tests.support.written import CART, INVENTED, coupon_report, report, send
from verifier.sources import open_source

NEW = "/p/shop/reports/new/"


def test_a_dropped_mail_is_checked_before_anything_is_stored_and_filed_once(desk):
    desk.write({"app/cart.php": CART})
    add_source(desk.project, open_source(desk.folder))
    reviewer = Person(desk.cast.reviewer)
    mail = f"From: Ada Test <ada@example.test>\nSubject: Unsafe cookie\n\nYour code has:\n\n    {INVENTED}\n"
    (form,) = reviewer.forms(NEW)
    form.values |= {"file": SimpleUploadedFile("ada.eml", mail.encode()), "step": "check"}
    (form,) = reviewer.forms_in(form.send(), NEW)
    assert "1 quote: 1 not in this source." in form.page_text
    assert not desk.project.findings.exists()
    form.values["step"] = "file"
    first, second = form.send(), form.send()
    finding = desk.project.findings.get()
    assert first.url == second.url == f"/findings/{finding.pk}/"
    details = desk.case(finding).details
    assert (finding.title, details.origin, details.reporter) == ("Unsafe cookie", "ada.eml", "Ada Test")
    assert "Severity not stated" in reviewer.client.get(first.url).text
    assert "Not stated" in reviewer.client.get("/p/shop/").text


def test_a_file_that_is_no_prose_is_refused_and_the_typed_text_stays(desk, signed_in):
    pdf = SimpleUploadedFile("a.pdf", b"%PDF-1.7")
    response = signed_in("reviewer").post(NEW, {"text": "My notes so far", "file": pdf, "step": "check"})
    assert (response.status_code, "Save it as Markdown" in response.text, "My notes so far" in response.text) == (
        400,
        True,
        True,
    )


def test_the_page_shows_notes_cuts_and_differences_and_a_reports_words_stay_text(desk, signed_in):
    cut = "$cmd = $_GET['cmd']; // <b>mine</b>\n...\nsystem( $cmd );"
    hidden = "$cmd = $_GET['cmd'];\nlog_export( $name );\nsystem( $cmd );"
    (finding,) = send(
        desk, report(quote=cut, by="<i>Ada</i> & Co", more=f"And:\n\n```php\n{hidden}\n```\n<script>x()</script>")
    )
    page = signed_in("viewer").get(f"/findings/{finding.pk}/").text
    assert "2 quotes: 1 found, 1 different from the source." in page
    assert (page.count("left out by the report"), page.count("not in the quote")) == (2, 1)
    assert ("&lt;b&gt;mine" in page, "<b>mine" in page, "<script>x" in page) == (True, False, False)


def test_rejecting_a_report_as_a_duplicate_of_another_merges_it(desk, signed_in):
    first, second, third = send(desk, report(), report(by="Bo Test"), report(by="Di Test"))
    client, posted = signed_in("reviewer"), {"version": 1, "gate": "duplicate", "reason": f"Duplicate of #{first.pk}."}
    client.post(f"/findings/{second.pk}/reject/", posted)
    second.refresh_from_db()
    assert (second.merged_into_id, second.state) == (first.pk, "open")
    desk.promote(first)
    assert client.post(f"/findings/{third.pk}/reject/", posted).url == f"/findings/{third.pk}/merge/?other={first.pk}"


def test_an_export_names_each_reports_file_and_its_likely_duplicates(desk, signed_in):
    first, _, third = send(desk, coupon_report(), report(), coupon_report("Ed Test"))
    response = signed_in("reviewer").get("/p/shop/export/?format=json")
    exported = {each["id"]: each for each in json.loads(b"".join(response))["findings"]}
    assert (exported[first.pk]["origin"], exported[first.pk]["similar"][0]) == ("001.md", third.pk)


def test_the_clusters_and_a_report_cost_the_same_for_any_number(desk, signed_in, django_assert_max_num_queries):
    findings = send(
        desk, *(report(by=f"Tester {n}") for n in range(12)), *(coupon_report(f"Other {n}") for n in range(9))
    )
    client = signed_in("reviewer")
    with django_assert_max_num_queries(16):
        assert "12 reports" in client.get("/p/shop/reports/").text
    with django_assert_max_num_queries(9):
        assert client.get(f"/findings/{findings[0].pk}/").status_code == 200
