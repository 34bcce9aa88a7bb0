"""Damaged copies of each sample. Only `BadInput` may escape, and whatever is read can be stored."""

import gzip
import io
import json
import tarfile
import zipfile

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.verifier.readers.reading import SAMPLES, read_saved
from verifier.checking import check_report
from verifier.errors import BadInput
from verifier.sources import open_source

pytestmark = pytest.mark.slow

FILES = {
    path.relative_to(SAMPLES).as_posix(): path.read_bytes()
    for path in sorted(SAMPLES.rglob("*"))
    if path.suffix in (".json", ".sarif", ".csv")
}
REPORTS = sorted({name.partition("/")[0] for name in FILES})
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 1e308, 10**30, "", " ", "\0", "\ud800", "\\\ud800", "٣", "²", "9" * 5000, "../..", "/"),
    *("0001-01-01T00:00:00+23:00", "%00%ed%a0%80", "{0}", [], [None], [[]], [{}], ["a", 1], {}, {"\0": "\udc00"}),
]
ODD_BYTES = [b"", b"\0", b'"', b"\\", b"\\u", b"\n", b"\r", b",", b";", b"\xff", b"\xed\xa0\x80", b"1e999", b"9" * 5000]
fuzz = settings(max_examples=max(40, settings().max_examples // 4))


def slots(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from slots(inner)


def with_odd_values(draw, data):
    value = json.loads(data)
    for parent, key in draw(st.lists(st.sampled_from(list(slots(value))), min_size=1, max_size=4)):
        parent[key] = draw(st.sampled_from(ODD_VALUES))
    return json.dumps(value).encode()


def with_odd_bytes(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(st.sampled_from(ODD_BYTES)) + data[start + draw(st.sampled_from([0, 1, 9, 9999])) :]
    return data


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()[:2048]


def assert_storable_or_refused(data):
    try:
        report = read_saved("report", data)
    except BadInput as refusal:
        assert b"\0" not in str(refusal).encode()
        return
    # The encoder refuses a lone surrogate.
    assert b"\\u0000" not in msgspec.json.encode(report).replace(b"\\\\", b"")
    for run in report.runs:
        assert len({discovery.id for discovery in run.discoveries}) == len(run.discoveries)
        assert all(discovery.title for discovery in run.discoveries)
    check_report(report, open_source(SAMPLES / "source"))


@pytest.mark.parametrize("report", REPORTS)
@fuzz
@given(data=st.data())
def test_a_damaged_report_is_read_or_refused(report, data):
    files = {name: content for name, content in FILES.items() if name.partition("/")[0] == report}
    name = data.draw(st.sampled_from(sorted(files)))
    by_value = not name.endswith(".csv") and data.draw(st.integers(0, 3)) < 3
    files[name] = (with_odd_values if by_value else with_odd_bytes)(data.draw, files[name])
    assert_storable_or_refused(zipped(files) if len(files) > 1 else files[name])


WRAPPED = {
    "gzip": gzip.compress(FILES["claude.json"], mtime=0),
    "zip": zipped({"é.json": b'{"error": "x"}'}),
    "tar": tarred({"é.json": b'{"error": "x"}'}),
    "fence": b"Here:\n```json\n" + FILES["claude.json"] + b"```\n",
}


@pytest.mark.parametrize("wrapping", WRAPPED)
@fuzz
@given(data=st.data())
def test_a_damaged_wrapping_is_read_or_refused(wrapping, data):
    assert_storable_or_refused(with_odd_bytes(data.draw, WRAPPED[wrapping]))
