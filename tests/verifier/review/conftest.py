import pytest

from tests.support.model_server import ModelServer
from tests.support.review_trees import SHOP, write_tree
from verifier.review import Asking, Options, review
from verifier.sources import open_source


@pytest.fixture
def shop(tmp_path):
    return write_tree(tmp_path / "site", SHOP)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def run_review(shop, server):
    def run(script=None, options=None, *, folder=None, verifies=False, **asking):
        server.script = script or server.script
        verifier = server.endpoint("other-model") if verifies else None
        asking = Asking(**{"reviewer": server.endpoint(), "verifier": verifier, **asking})
        return review(open_source(folder or shop), options or Options(), asking)

    return run
