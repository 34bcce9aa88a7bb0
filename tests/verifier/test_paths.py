from hashlib import sha256

import pytest

from tests.verifier.evidence import check, claim, place, sink
from verifier.paths import best_mapping, normalise_path
from verifier.report import Gap
from verifier.vocabulary import GapKind

TREE = {"app/a.py", "app/b.py", "lib/a.py", "lib/c.py", "run.py"}


@pytest.mark.parametrize(
    ("cited", "mapped"),
    [
        (["app/a.py", "gone.py"], ["app/a.py", "gone.py"]),
        (["/ci/work/app/a.py"], ["app/a.py"]),
        (["C:/ci/app/a.py", "C:/other/x.py"], ["app/a.py", "C:/other/x.py"]),
        (["src/app/a.py", "src/run.py"], ["app/a.py", "run.py"]),
        (["shop/run.py"], ["run.py"]),
        (["a.py", "b.py"], ["app/a.py", "app/b.py"]),
        (["a.py"], ["a.py"]),
        (["vendor/x/run.py"], ["vendor/x/run.py"]),
        (["../run.py"], ["../run.py"]),
        (["/srv/shop/lib/run.py"], ["lib/run.py"]),
    ],
)
def test_one_prefix_maps_a_whole_run(cited, mapped):
    assert list(map(best_mapping(cited, TREE, "shop", "/srv/shop").apply, cited)) == mapped


def test_two_folders_that_fit_equally_map_nothing():
    assert best_mapping(["a", "b"], {"x/a", "x/b", "y/a", "y/b"}).describe() == ""


def test_a_run_says_how_its_paths_were_mapped():
    checked = check({"a.py": "x\n"}, claim(sink("x", path="/ci/a.py"), root="/ci/a.py"))
    assert (checked.findings[0].exhibits[0].path, checked.findings[0].discovery.root) == ("a.py", "a.py")
    assert checked.mapping == "Paths were mapped onto the source by removing /ci/"


def placed(files, *exhibits):
    """Each file holds its own path as its only line."""
    checked = check({path: path + "\n" for path in files.split()}, *map(claim, exhibits))
    return [f"{each.exhibits[0].path} {each.exhibits[0].status}" for each in checked.findings]


@pytest.mark.parametrize(
    ("files", "cited", "expected"),
    [
        # A file's name alone does not show that the folder is the source's.
        ("a.py", "/ci/a.py", ["a.py no_source"]),
        ("a.py", "/ci/tree/a.py", ["a.py located"]),
        ("app/a.py", "/ci/app/a.py", ["app/a.py located"]),
        ("a.py b.py", "/ci/a.py /ci/b.py", ["a.py located", "b.py located"]),
        # An installed package has the same names as any other.
        (
            "a.js b.js",
            "/node_modules/x/a.js /node_modules/x/b.js",
            ["/node_modules/x/a.js no_file", "/node_modules/x/b.js no_file"],
        ),
        ("lib/a.py", "/usr/site-packages/x/lib/a.py", ["/usr/site-packages/x/lib/a.py no_file"]),
        ("a.js", "/usr/node_modules/tree/a.js", ["a.js located"]),
        ("vendor/x/a.php", "/ci/vendor/x/a.php", ["vendor/x/a.php located"]),
        # The scan ran in a subfolder, or may have.
        ("a x/a x/b", "a b", ["x/a located", "x/b located"]),
        ("a x/a x/b y/a y/b", "a b", ["a no_source", "b no_file"]),
        ("a c x/a x/b", "a b c", ["a no_source", "b no_file", "c located"]),
        ("a c d x/a x/b", "a b c d", ["a located", "b no_file", "c located", "d located"]),
        ("a x/a", "a b", ["a no_source", "b no_file"]),
        ("a b x/a x/b", "a b", ["a no_source", "b no_source"]),
        ("a b x/a", "a b", ["a located", "b located"]),
        ("a node_modules/x/a", "a", ["a located"]),
        # The folder that was scanned may have been mounted anywhere.
        ("a b x/a x/b", "/src/a /src/b", ["a no_source", "b no_source"]),
        ("a b x/a x/b", "/tree/a /tree/b", ["a located", "b located"]),
        ("a app/a", "/app/a", ["app/a no_source"]),
    ],
)
def test_lines_are_located_only_in_a_file_that_the_path_is_known_to_mean(files, cited, expected):
    assert placed(files, *(sink(line=1, path=path) for path in cited.split())) == expected


@pytest.mark.parametrize("path", ["/ci/a.py", "/usr/site-packages/x/a.py"])
def test_a_quote_that_anchors_settles_which_file_is_meant(path):
    assert placed("a.py", sink("a.py", path=path), sink(line=1, path=path)) == ["a.py anchored", "a.py located"]


def test_a_quote_that_stands_only_in_the_roots_file_keeps_the_run_out_of_a_subfolder():
    checked = check({"a": "root\n", "x/a": "sub\n", "x/b": ""}, claim(sink("root", path="a"), sink(path="b")))
    assert [(each.path, each.status) for each in checked.findings[0].exhibits] == [("a", "anchored"), ("b", "no_file")]


@pytest.mark.parametrize(
    ("exhibit", "status"),
    [
        ({"line": 1}, "no_source"),
        ({"line": 9}, "no_source"),
        ({}, "located"),
        ({"quote": "a.ipynb", "line": 9}, "anchored"),
    ],
)
def test_a_notebooks_lines_count_only_with_a_quote(exhibit, status):
    assert placed("a.ipynb", sink(path="a.ipynb", **exhibit)) == [f"a.ipynb {status}"]


@pytest.mark.parametrize(
    ("failed", "gaps"), [("/ci/app/a.py", ["app/a.py"]), ("a.py", ["app/a.py", "lib/a.py"]), ("/ci/x.py", ["/ci/x.py"])]
)
def test_a_file_that_the_tool_failed_on_is_a_gap_even_if_no_finding_shows_the_prefix(failed, gaps):
    checked = check({"app/a.py": "", "lib/a.py": ""}, gaps=(Gap(failed, GapKind.FAILED),))
    assert [gap.path for gap in checked.run.gaps] == gaps


def test_a_path_is_tidied():
    assert [normalise_path(path) for path in (".\\a\\b.py", "a/../../b", ".")] == ["a/b.py", "../b", ""]


TWO_ROOTS = {"a": "root\nboth\n", "b": "1\n", "x/a": "sub\n\nboth\n", "x/b": "2\n"}


@pytest.mark.parametrize(
    ("telling", "run", "expected"),
    [
        (sink("root", path="a"), {}, "b located"),
        (sink("sub", path="a"), {}, "x/b located"),
        (sink("both", path="a"), {}, "b no_source"),
        (sink("both", 2, "a"), {}, "b located"),
        (sink("both", 3, "a"), {}, "x/b located"),
        (sink(line=3, path="a"), {}, "x/b located"),
        (sink(path="a", sha256=sha256(TWO_ROOTS["x/a"].encode()).hexdigest()), {}, "x/b located"),
        (sink(path="a"), {"scanned_in": "/ci/tree"}, "b located"),
        (sink(path="a"), {"scanned_in": "/ci/tree/x"}, "x/b located"),
        (sink(path="a"), {"scanned_in": "/ci/work"}, "b no_source"),
    ],
)
def test_where_a_subfolder_has_every_cited_path_too_the_report_must_say_which_is_meant(telling, run, expected):
    other = check(TWO_ROOTS, claim(telling, sink(line=1, path="b")), **run).findings[0].exhibits[1]
    assert f"{other.path} {other.status}" == expected


def test_an_exact_copy_in_a_subfolder_raises_no_doubt():
    assert place({"a": "x\n", "build/a": "x\n"}, sink(line=1, path="a")).status == "located"


def test_a_mounted_subfolder_loses_one_prefix_and_gains_another():
    checked = check(TWO_ROOTS, claim(sink("sub", path="/src/a")))
    assert checked.mapping == "Paths were mapped onto the source by removing /src/ and adding x/"
