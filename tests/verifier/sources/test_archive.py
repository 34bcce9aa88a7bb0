import io
import json
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.verifier.evidence import Files, claim, run_of, sink
from verifier import limits
from verifier.checking import check_report, check_run
from verifier.errors import BadInput
from verifier.report import Report
from verifier.sources import UnreadableFile, open_source
from verifier.sources.archive import MANIFEST
from verifier.sources.partial import write_partial

FILES = {"app/é.py": b"one\n", "b.py": b"two\n", "empty": b""}
KINDS = ["zip", "", "gz", "bz2", "xz"]


def pack(kind, files, *headers):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(fileobj=buffer, mode=f"w:{kind}") as archive:
            for name, data in files.items():
                archive.addfile(header(name, size=len(data)), io.BytesIO(data))
            for each in headers:
                archive.addfile(each)
    return buffer.getvalue()


def header(name, **fields):
    made = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(made, field, value)
    return made


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("archives") / "upload"

    def open_bytes(data):
        path.write_bytes(data)
        return open_source(path)

    return open_bytes


@pytest.mark.parametrize("kind", KINDS)
def test_an_archive_has_its_folders_digest_whatever_strays_it_holds(opened, kind):
    strays = dict.fromkeys(["../up", "a/../../up", "/etc/x", "C:\\x", "..\\up", ".git/config", "__MACOSX/._b.py"], b"x")
    with opened(pack(kind, FILES | strays)) as source:
        assert source.read_one("b.py") == b"two\n"
        assert source.digest == Files(FILES).digest


def test_a_tar_keeps_hard_links_to_its_own_files_and_no_other_link(opened):
    links = [
        header("hard", type=tarfile.LNKTYPE, linkname="b.py"),
        header("out", type=tarfile.LNKTYPE, linkname="../outside"),
        header("soft", type=tarfile.SYMTYPE, linkname="../outside"),
    ]
    with opened(pack("gz", FILES, *links)) as source:
        assert source.read_one("hard") == b"two\n"
        assert set(source.sizes) == {*FILES, "hard"}


def test_a_zip_leaves_out_links_and_reads_unflagged_utf8_names(opened):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    with opened(pack("zip", {link: b"../outside", "XX.py": b"x"}).replace(b"XX.py", "é.py".encode())) as source:
        assert source.sizes == {"é.py": 1}


@pytest.mark.parametrize("cited", ["b.py", "shop-1.2/b.py"])
def test_a_wrapping_folder_is_stepped_into(opened, cited):
    with opened(pack("gz", {f"shop-1.2/{path}": data for path, data in FILES.items()})) as source:
        (checked,) = check_report(Report("r", "", (run_of(claim(sink("two", path=cited))),)), source)
        assert (checked.statuses(), source.digest) == ({"anchored": 1}, Files(FILES).digest)


@pytest.mark.parametrize("kind", ["zip", "gz"])
@pytest.mark.parametrize(("limit", "enough"), [("ARCHIVE_FILES", 3), ("ARCHIVE_BYTES", 8)])
def test_an_archive_past_a_limit_is_refused(opened, monkeypatch, kind, limit, enough):
    monkeypatch.setattr(limits, limit, enough)
    with opened(pack(kind, FILES)) as source:
        assert len(source.sizes) == 3
    monkeypatch.setattr(limits, limit, enough - 1)
    with pytest.raises(BadInput, match="more than the limit"), opened(pack(kind, FILES)) as source:
        assert source.sizes


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (header("huge", size=3 << 30).tobuf(), "limit of 2 GB"),
        (pack("", {"a": b"1", "b": b"2"})[:1024], "cut off"),
        (pack("", {"a": b"1", "b": b"2"}).replace(b"b\0\0", b"c\0\0"), "damaged"),
        (header("pax", type=tarfile.XHDTYPE, size=3 << 30).tobuf(), "impossible size"),
        (pack("zip", FILES)[:-30], "whole zip"),
        (pack("zip", {}), "holds no files"),
        (b"", "whole zip"),
        (pack("", FILES | {MANIFEST: b"{}"}), "first member"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_the_cause(opened, data, cause):
    with pytest.raises(BadInput, match=cause), opened(data) as source:
        assert source.digest


@given(st.sampled_from(["zip", "gz", "bz2", "xz"]), st.integers(0, 400), st.integers(1, 255), st.booleans())
def test_a_damaged_archive_is_refused_or_gives_the_true_bytes(opened, kind, at, flip, cut):
    data = bytearray(pack(kind, FILES))
    at %= len(data)
    data[at] ^= flip
    with suppress(BadInput), opened(data[:at] if cut else data) as source:
        assert {source.read(path) for path in source.sizes} <= set(FILES.values())


def partial(paths):
    buffer = io.BytesIO()
    write_partial(Files(FILES), paths, buffer)
    with zipfile.ZipFile(buffer) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("kind", ["zip", "gz"])
def test_a_partial_archive_pins_the_whole_tree_and_holds_some_of_it(opened, kind):
    with opened(pack(kind, partial(["b.py", "nowhere.py"]))) as source:
        assert (source.manifest, source.digest) == (Files(FILES).manifest, Files(FILES).digest)
        assert [path for path in source.sizes if source.searchable(path)] == ["b.py"]
        checked = check_run(run_of(claim(sink("two", path="b.py"), sink("one", path="app/é.py"))), source)
        assert checked.statuses() == {"anchored": 1, "no_source": 1}
        with pytest.raises(UnreadableFile, match="not sent"):
            source.read("app/é.py")


def listing(*paths, sha256="0" * 64):
    files = [{"path": path, "size": 1, "sha256": sha256} for path in paths]
    return {MANIFEST: json.dumps({"format": "proofdesk-source/1", "files": files}).encode()}


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (partial(["b.py"]) | {"b.py": b"TWO\n"}, "b.py differs"),
        (partial([]) | {"extra.py": b""}, "does not list"),
        ({MANIFEST: b"{"}, "cannot be used"),
        (listing("a", "a"), "twice"),
        (listing("a", sha256="abc"), "sha256"),
        *((listing(path), r"files\[0\].path") for path in ("../a", "a/../../b", "/a", "a\0", "")),
    ],
)
def test_a_partial_archive_that_contradicts_itself_is_refused(opened, members, cause):
    with pytest.raises(BadInput, match=cause), opened(pack("zip", members)) as source:
        assert source.sizes
