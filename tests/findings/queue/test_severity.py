from itertools import product

from findings.models import Finding
from findings.models.findings import severity_in
from findings.queue.rows import rows_of
from tests.support.queues import file, note
from verifier.vocabulary import Severity


def test_queries_and_rows_agree_with_the_findings_own_severity(desk):
    cases = list(product(Severity, ["", *Severity], ["supported", "unsupported"]))
    found = file(desk, *(note(str(n), f"{n}.py", severity=claimed) for n, (claimed, _, _) in enumerate(cases)))
    for number, (_, decided, verdict) in enumerate(cases):
        Finding.objects.filter(pk=found[str(number)].pk).update(decided_severity=decided, verdict=verdict)
    expected = {str(number): decided or claimed for number, (claimed, decided, _) in enumerate(cases)}

    assert {finding.title: finding.severity for finding in Finding.objects.all()} == expected
    assert {row.title: row.severity for row in rows_of(Finding.objects.all(), 100)} == expected
    for wanted in [*([each] for each in Severity), [Severity.CRITICAL, Severity.LOW]]:
        matching = Finding.objects.filter(severity_in(*wanted))
        assert {finding.title for finding in matching} == {title for title in expected if expected[title] in wanted}
