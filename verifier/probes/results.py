"""The runner's output: written on the tester's machine, and read back as a test's results."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from verifier.errors import BadInput
from verifier.json_value import Json
from verifier.masking.redaction import redact
from verifier.probes.freezing import probes_digest
from verifier.probes.probe import Probe
from verifier.probes.probe_file import small_document
from verifier.probes.vocabulary import ProbeVerdict
from verifier.readers import loose


class ProbeResult(Struct, frozen=True):
    probe: int
    outcome: ProbeVerdict
    why: str
    status: int | None = None  # The last HTTP status.


class ProbeRun(Struct, frozen=True, kw_only=True):
    digest: str  # Worked out from the probes that were read, never copied from their file.
    target: str
    ran_at: datetime | None
    results: tuple[ProbeResult, ...]  # One for each HTTP probe, by number.

    @property
    def by_number(self) -> dict[int, ProbeVerdict]:
        return {result.probe: result.outcome for result in self.results}


def read_results(name: str, data: bytes, frozen: Sequence[Probe]) -> ProbeRun:
    """The output of `proofdesk probe --json`, if it answers exactly the HTTP probes among `frozen`."""
    document = small_document(name, data)
    if document.get("calibration") is not None:
        raise BadInput(f"{name} is a calibration, which says nothing of the target. Run the probes with --target.")
    items, target = document.get("results"), loose.text(document.get("target"))
    if type(items) is not list or not target or not document.get("digest"):
        raise BadInput(f"{name} is not the output of `proofdesk probe FILE --target URL --json`.")
    if loose.sha256(document.get("digest")) != (expected := probes_digest(frozen)):
        raise BadInput(
            f"{name} comes from other probes than this test's frozen ones. Download the probe file again, "
            "and run it unedited."
        )
    results = sorted((_result(name, item) for item in items), key=lambda result: result.probe)
    numbers = sorted(probe.number for probe in frozen if not probe.manual)
    if not results or [result.probe for result in results] != numbers:
        raise BadInput(f"{name} must hold one result for each HTTP probe: {', '.join(map(str, numbers)) or 'none'}.")
    return ProbeRun(
        digest=expected,
        target=redact(target),  # Anyone can edit the output before uploading it.
        ran_at=loose.moment(document.get("ran_at")),
        results=tuple(results),
    )


def _result(name: str, value: Json) -> ProbeResult:
    item = loose.mapping(value)
    number, outcome = loose.integer(item.get("probe")), loose.word(ProbeVerdict, item.get("outcome"))
    if number is None or outcome is None or outcome is ProbeVerdict.ARGUED:
        raise BadInput(f"{name}: each result needs a probe's number, and reproduced, control_held or inconclusive.")
    return ProbeResult(number, outcome, redact(loose.text(item.get("why"))), loose.integer(item.get("status")))
