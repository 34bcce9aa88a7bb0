import pytest

from verifier.packages.manifests import entries_in, entry_of
from verifier.packages.names import image_name, make_purl
from verifier.packages.upgrades import best_upgrade, compare, has_fix
from verifier.source_text import SourceText


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("# left-pack==1.2.0\nleft-packer==1.2.0\nLeft_Pack[fast]==1.2.0  # Pinned\n", "3"),
        ('{"dependencies": {\n"left-pack": "^1.0.0"},\n"node_modules/left-pack": {\n"version": "1.2.0"}}', "3-4"),
        ('left-pack@^0.9.0:\n  version "0.9.0"\n\nleft-pack@^1.0.0:\n  version "1.2.0"\n', "4-5"),
        ('[[package]]\nname = "left-pack"\nversion = "1.2.0"\n', "2-3"),
        ("<groupId>a</groupId>\n<artifactId>left-pack</artifactId>\n<version>1.2.0</version>\n", "2-3"),
        ("require (\n\tleft-pack v1.2.0\n)\n", "2"),
        ("specs:\n    left-pack (1.2.0)\n    shop (2.0)\n      left-pack (>= 1.0)\n", "2"),
        ("packages:\n  /left-pack@1.2.0:\n", "2"),
        ('<PackageReference Include="Left.Pack" Version="1.2.0" />', "1"),
        ("alpha\nleft-pack>=1\n", "2"),
        ("left-pack==1.2.1\n", None),
        ("alpha==1.2.0  # via left-pack\n", None),
    ],
)
def test_a_packages_entry_is_found_at_its_version(text, lines):
    entry = entry_of(entries_in(SourceText(text.encode()), {"left-pack"}).get("left-pack", []), "1.2.0")
    assert (entry and str(entry.lines)) == lines


@pytest.mark.parametrize(
    ("one", "other", "order"),
    [
        ("1.9.0", "1.10.0", -1),
        ("v1.2", "1.2.0", 0),
        ("2.0.0-rc1", "2.0.0", -1),
        ("1.1.1c-r0", "1.1.1d-r0", -1),
        ("2.36-9+deb12u10", "2.36-9+deb12u4", 1),
        ("1:1.0", "2.0", 1),
        ("5.3.Final", "5.3.SP1", None),
        ("f5f3c22", "1.0", None),
    ],
)
def test_only_a_certain_order_counts(one, other, order):
    assert compare(one, other) == order


def test_a_fix_of_an_older_branch_does_not_cover_a_newer_one():
    versions = ("2.2.23", "2.2.24", "2.2.30", "3.0.0", "3.1.12", "4.0")
    assert [has_fix(each, "3.1.12, 2.2.24") for each in versions] == [False, True, True, False, True, True]


def test_the_best_upgrade_is_the_lowest_that_clears_most():
    assert best_upgrade(["1.2.0"], ["1.3.0", "1.2.5, 2.0.1", "1.4.0", ""]) == ("2.0.1", 3)
    assert best_upgrade(["1.2.0"], ["1.2.1", "0.9.9, 1.2.4, 2.0.1"]) == ("1.2.4", 2)
    assert best_upgrade(["1.2.0"], [""]) == ("", 0)


@pytest.mark.parametrize(
    ("reference", "name"),
    [("docker.io/library/shop:1.4", "shop"), ("registry:5000/team/shop:1@sha256:ab", "registry:5000/team/shop")],
)
def test_an_image_is_named_without_its_tag(reference, name):
    assert image_name(reference) == name


def test_a_purl_is_spelt_as_its_ecosystem_does():
    made = [make_purl("pip", "Left_Pack", "1"), make_purl("npm", "@a/b", "1"), make_purl("jar", "g.h:a", "1")]
    assert made == ["pkg:pypi/left-pack@1", "pkg:npm/%40a/b@1", "pkg:maven/g.h/a@1"]
