import re

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile

from findings.unknowns.actions.dispute_probe import dispute_probe
from reviewapp import demo
from reviewapp.pages.unknowns.forms.probes import ProbeRow, probe_to_row, row_to_probe
from tests.support.forms import seen
from tests.support.inbox import HEADER_QUERIES
from tests.support.runtime import OVER_HTTP, freeze, open_test, probe, record
from verifier.probes.freezing import probes_digest
from verifier.probes.probe_file import read_probe_file, read_probes


def form_of(*rows):
    return {name: [str(getattr(row, name)) for row in rows] for name in ProbeRow._fields}


@pytest.fixture
def test(desk):
    return open_test(desk)[1]


def test_the_form_starts_with_the_claim_and_its_twin_which_freeze_as_they_are(test, signed_in):
    client, address = signed_in("tester"), f"/p/shop/tests/{test.pk}/probes/"
    rows = client.get(address).context["rows"]
    assert [(row.kind, row.observable == test.assertion) for row in rows] == [
        ("claim", True),
        ("must_be_allowed", False),
    ]
    assert "You froze 2 probes" in client.post(address, form_of(*rows) | seen(test), follow=True).text


def test_rows_are_added_and_removed_and_a_refusal_keeps_them(test, signed_in):
    client, address = signed_in("tester"), f"/p/shop/tests/{test.pk}/probes/"
    typed = [ProbeRow("claim", "One."), ProbeRow("claim", "Two.", headers="no colon")]
    assert client.post(address, form_of(*typed) | {"add": ""}).context["rows"] == [*typed, ProbeRow()]
    assert client.post(address, form_of(*typed) | {"remove": "1"}).context["rows"] == typed[1:]
    refused = client.post(address, form_of(*typed))
    assert (refused.status_code, refused.context["rows"], "without a colon" in refused.text) == (400, typed, True)


@pytest.mark.parametrize("file", sorted((demo.FOLDER / "probes").glob("*.json")), ids=lambda file: file.name)
def test_a_loaded_probe_file_is_frozen_and_downloaded_with_the_same_digest(test, signed_in, file):
    client, address = signed_in("tester"), f"/p/shop/tests/{test.pk}/probes/"
    loaded = client.post(address, {"load": "", "file": SimpleUploadedFile(file.name, file.read_bytes())})
    client.post(address, form_of(*loaded.context["rows"]) | seen(test))
    download = signed_in("viewer").get(f"/p/shop/tests/{test.pk}/probes.json").content
    assert probes_digest(read_probes("test.json", download).probes) == probes_digest(read_probe_file(file).probes)


def test_a_multipart_body_keeps_its_line_endings():
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    sent = probe(1, "claim", path="/", headers=headers, body="--b\r\n\r\nx\r\n--b--", reproduced_if="X-1")
    assert row_to_probe(probe_to_row(sent)._replace(body="--b\n\nx\n--b--"), 1) == sent


def test_an_artifact_is_a_download_for_testers_and_those_above(desk, test, signed_in):
    result = record(desk, test, "reproduced", files=[ContentFile(b"<script>alert(1)</script>", "proof.html")])
    address = f"/p/shop/tests/{test.pk}/artifacts/{result.artifacts[0]['sha256']}/"
    response = signed_in("tester").get(address)
    assert b"".join(response.streaming_content) == b"<script>alert(1)</script>"
    assert [response[name] for name in ("Content-Type", "Content-Disposition", "X-Content-Type-Options")] == [
        "application/octet-stream",
        'attachment; filename="proof.html"',
        "nosniff",
    ]
    assert signed_in("outsider").get(address).status_code == 404
    assert signed_in("viewer").get(address).status_code == 403
    assert [address in signed_in(name).get(f"/p/shop/tests/{test.pk}/").text for name in ("viewer", "tester")] == [0, 1]
    assert signed_in("tester").get(f"/p/shop/tests/{test.pk}/artifacts/{'0' * 64}/").status_code == 404


def test_a_result_without_probes_says_so_wherever_it_appears(desk, test, signed_in):
    record(desk, test, "reproduced")
    desk.publish(test.finding)
    pages = ["/p/shop/tests/", f"/p/shop/tests/{test.pk}/", "/p/shop/unknowns/?type=closed", "/p/shop/publications/1/"]
    for address in [*pages, f"/findings/{test.finding_id}/"]:
        assert re.search("no probes (were )?fixed beforehand", signed_in("viewer").get(address).text, re.I), address


def test_a_refused_result_keeps_what_was_typed(test, signed_in):
    typed = {"outcome": "argued", "environment": "Shop 2.1", "not_checked": "The rest.", "evidence_class": "author"}
    refused = signed_in("tester").post(f"/p/shop/unknowns/{test.pk}/result/", typed | seen(test))
    assert refused.status_code == 400
    assert all(text in refused.text for text in ("needs its reasoning", "Shop 2.1", "The rest.", '"argued" checked'))


def test_a_tests_page_stays_within_12_queries(desk, test, signed_in, django_assert_max_num_queries):
    freeze(desk, test, OVER_HTTP)
    for _ in range(3):
        record(desk, test, "reproduced", "reproduced")
    for number in (1, 2):
        dispute_probe(test.pk, by=desk.cast.owner, probe=number, reason="Too wide.", **seen(test))
    client = signed_in("owner")
    with django_assert_max_num_queries(12 + HEADER_QUERIES):
        assert client.get(f"/p/shop/tests/{test.pk}/").text.count("Withdraw the dispute") == 2
