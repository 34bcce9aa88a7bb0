import pytest

from tests.verifier.evidence import check, claim, sink
from verifier.paths import best_mapping, normalise_path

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


def test_a_path_is_tidied():
    assert [normalise_path(path) for path in (".\\a\\b.py", "a/../../b", ".")] == ["a/b.py", "../b", ""]
