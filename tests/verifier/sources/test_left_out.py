"""What a source leaves out has a named reason, and never reads as deleted. The repositories are real."""

import os
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

from findings.reviews.redacted_source import RedactedSource
from tests.support.review_trees import write_tree
from tests.verifier.evidence import claim, run_of, sink
from tests.verifier.readers.reading import SAMPLES, read_saved
from tests.verifier.sources.test_archive import header, pack
from verifier.checking import check_run
from verifier.errors import BadInput
from verifier.sources import open_source
from verifier.sources.partial import write_partial

SARIF = (SAMPLES / "scan.sarif").read_bytes()


def git(folder, command):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "protocol.file.allow=always"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    subprocess.run(["git", *settings, *command.split()], cwd=folder, env=environment, check=True, capture_output=True)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """`app/net` is a submodule, and `.gitmodules` is kept out of archives."""
    top = tmp_path_factory.mktemp("git")
    net = write_tree(top / "net", {"get.py": "eval(x)\n"})
    files = {"app/a.py": "a()\n", "lib/b.py": "b()\n", "top.py": "", ".gitattributes": ".git* export-ignore\n"}
    shop = write_tree(top / "shop", files)
    for folder, commands in ((net, []), (shop, [f"submodule add {net} app/net"])):
        for command in ("init -q", *commands, "add -A", "commit -m one"):
            git(folder, command)
    return shop


@pytest.fixture
def clone(origin, tmp_path):
    git(tmp_path, f"clone {origin} shop")
    return tmp_path / "shop"


def deleted(source, *paths):
    """The same after an upload from CI, and as a review sees it."""
    with source, tempfile.NamedTemporaryFile() as upload:
        write_partial(source, [], Path(upload.name))
        answers = [source.is_deleted(path) for path in paths]
        with open_source(Path(upload.name)) as sent:
            for other in (sent, RedactedSource(None, source)):
                assert [other.is_deleted(path) for path in paths] == answers
    return answers


@pytest.mark.parametrize("revision", ["", "HEAD"])
@pytest.mark.parametrize(("root", "inside"), [("", "app/"), ("app", "")])
def test_a_file_of_a_submodule_that_is_not_there_was_not_deleted(clone, root, inside, revision):
    (clone / "app/net/.DS_Store").touch()
    assert deleted(open_source(clone / root, revision), inside + "net/get.py", inside + "old.py") == [False, True]


def test_a_file_can_be_deleted_from_a_submodule_that_is_checked_out_or_with_its_submodule(clone):
    git(clone, "submodule update --init")
    assert deleted(open_source(clone), "app/net/get.py", "app/net/old.py") == [False, True]
    git(clone, "rm app/net")
    assert deleted(open_source(clone), "app/net/get.py") == [True]


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_the_empty_folder_that_git_archive_leaves_of_a_submodule_is_no_evidence(clone, kind):
    git(clone, f"archive --prefix=shop-1.0/ -o ../out.{kind} HEAD")
    source = open_source(clone.parent / f"out.{kind}")
    source.unwrap(["app/a.py"])
    assert deleted(source, "app/net/get.py", "app/old.py") == [False, True]


def test_a_file_outside_a_sparse_checkout_was_not_deleted(clone):
    git(clone, "sparse-checkout set app")
    assert deleted(open_source(clone), "lib/b.py", "app/old.py") == [False, True]


def test_a_repository_of_another_user_is_not_read_and_the_message_gives_the_setting(clone, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(BadInput, match=f"another user owns it.*--add safe.directory {clone}$"):
        open_source(clone / "app", "HEAD")
    assert deleted(open_source(clone / "app"), "net/get.py", "old.py") == [False, True]
    git(clone, "sparse-checkout set app")
    assert deleted(open_source(clone), "lib/b.py") == [False]


def test_in_a_hook_a_subfolders_revision_is_still_that_folder(clone, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(clone / ".git"))
    with open_source(clone / "app", "HEAD") as source:
        assert (source.sizes, source.read("a.py")) == ({"a.py": 4}, b"a()\n")


def test_a_run_and_its_exhibit_say_that_a_revision_has_no_submodules(origin):
    with open_source(origin, "HEAD") as source:
        checked = check_run(run_of(claim(sink("eval(x)", path="app/net/get.py"))), source)
    assert checked.run.warnings == ("shop: left out app/net (a submodule whose files are not here)",)
    assert "a submodule" in checked.findings[0].exhibits[0].hint


def zip_link(name):
    link = zipfile.ZipInfo(name)
    link.external_attr = 0o120777 << 16
    return link


@pytest.mark.parametrize(
    ("packed", "warning"),
    [
        (lambda name, kept: pack("zip", kept | {f"../x/{name}": b"x"}), "../x/{} (its name leads out of the archive)"),
        (lambda name, kept: pack("gz", kept | {f"/srv/{name}": b"x"}), "/srv/{} (its name leads out of the archive)"),
        (lambda name, kept: pack("zip", kept | {f"C:\\{name}": b"x"}), "C:/{} (its name leads out of the archive)"),
        (lambda name, kept: pack("zip", kept | {zip_link(name): b"x"}), "{} (a link that is not followed)"),
        (lambda name, kept: pack("gz", kept, header(name, type=tarfile.SYMTYPE)), "{} (a link that is not followed)"),
        (lambda name, kept: pack("gz", kept, header(name, type=tarfile.LNKTYPE)), "{} (a link that is not followed)"),
        (lambda name, kept: pack("gz", kept, header(name, type=tarfile.FIFOTYPE)), "{} (not a file that can be read)"),
    ],
)
def test_an_entry_that_is_skipped_is_named_with_its_reason_in_a_source_and_in_a_report(tmp_path, packed, warning):
    (tmp_path / "up").write_bytes(packed("a.py", {"b.py": b""}))
    with open_source(tmp_path / "up") as source:
        assert check_run(run_of(), source).run.warnings == ("up: left out " + warning.format("a.py"),)
    assert deleted(open_source(tmp_path / "up"), "a.py", "old.py") == [False, True]
    (run,) = read_saved("all", packed("b.sarif", {"a.sarif": SARIF})).runs
    name, reason = warning.format("b.sarif").split(" ", 1)
    assert (run.status, run.warnings[0]) == (
        "partial",
        f"all/{name} was not read {reason} and may hold findings; skipped",
    )


def test_a_report_that_a_later_entry_of_its_name_replaces_makes_the_run_partial():
    (run,) = read_saved("all", pack("gz", {"a.sarif": b"{}", "./a.sarif": SARIF})).runs
    assert (run.status, "a later entry has the same name" in run.warnings[0]) == ("partial", True)


def test_lines_that_were_counted_in_another_commit_are_not_located(origin):
    cited = claim(sink(line=1, path="app/a.py"), sink("a()", 1, "app/a.py"))
    with open_source(origin, "HEAD") as source:
        for revision, status in ((source.revision[:9], "located"), ("v1.0", "located"), ("0123abc", "no_source")):
            exhibits = check_run(run_of(cited, revision=revision), source).findings[0].exhibits
            assert [each.status for each in exhibits] == [status, "anchored"]
