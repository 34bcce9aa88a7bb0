import os
import subprocess

import pytest

from verifier.errors import BadInput
from verifier.sources import SourceChanged, UnreadableFile, open_source


@pytest.fixture
def tree(tmp_path):
    (root := tmp_path / "shop").mkdir()
    (root / "app").mkdir()
    (root / "app/é.py").write_text("one\n")
    (tmp_path / "outside.txt").write_text("private\n")
    return root


def commit(root):
    environment = {"PATH": os.environ["PATH"], "HOME": str(root.parent)}
    for command in ("init -q", "add -A", "-c user.name=Test -c user.email=test@example.test commit -qm one"):
        subprocess.run(["git", *command.split()], cwd=root, env=environment, check=True)


def test_a_folder_leaves_out_links_that_leave_it_and_what_is_no_file(tree):
    (tree / ".git").mkdir()
    (tree / ".git/config").write_text("private\n")
    for name, target in {
        "out": "../outside.txt",
        "up": "..",
        "in": "app/é.py",
        "loop": "loop",
        "git": ".git/config",
    }.items():
        (tree / name).symlink_to(target)
    os.mkfifo(tree / "pipe")
    source = open_source(tree)
    assert source.sizes == {"app/é.py": 4, "in": 4}
    for path in (
        "out",
        "up/outside.txt",
        "../outside.txt",
        str(tree / "in"),
        "git",
        ".git/config",
        "pipe",
        "a\0",
        "loop",
    ):
        for read in (source.read, source.read_one):
            with pytest.raises(UnreadableFile):
                read(path)


def test_a_name_that_is_not_utf8_can_be_read(tree):
    (tree / os.fsdecode(b"caf\xe9.py")).write_text("two\n")
    assert open_source(tree).read_one("caf\ufffd.py") == b"two\n"


def test_a_file_that_changes_after_it_was_pinned_is_refused(tree):
    source = open_source(tree)
    source.sha256("app/é.py")
    (tree / "app/é.py").write_text("two\n")
    with pytest.raises(SourceChanged):
        source.read("app/é.py")


def test_a_revision_is_read_from_git_and_has_its_folders_digest(tree):
    (tree / "out").symlink_to("../outside.txt")
    commit(tree)
    digest = open_source(tree).digest
    (tree / "app/é.py").write_text("two\n")
    with open_source(tree, "HEAD") as source, open_source(tree / "app", "HEAD") as part:
        assert (source.digest, len(source.revision), source.read("app/é.py")) == (digest, 40, b"one\n")
        assert part.sizes == {"é.py": 4}


@pytest.mark.parametrize("revision", ["nope", "--all", "a\0b"])
def test_an_unknown_revision_is_named(tree, revision):
    commit(tree)
    with pytest.raises(BadInput, match="has no revision"):
        open_source(tree, revision)


def test_what_is_no_source_is_refused_with_the_cause(tree):
    os.mkfifo(tree / "pipe")
    for path, revision, cause in [("nope", "", "no such"), ("pipe", "", "not a folder"), ("app", "HEAD", "not a git")]:
        with pytest.raises(BadInput, match=cause):
            open_source(tree / path, revision)
