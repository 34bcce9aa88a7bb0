import pytest

from verifier.completeness import lacks
from verifier.exhibit_placement import Placed
from verifier.vocabulary import Role, Status

SINK = Placed(Role.SINK, "a.py", Status.ANCHORED)
HOOK = Placed(Role.REGISTRATION, "b.py", Status.LOCATED)


@pytest.mark.parametrize(
    ("exhibits", "root", "missing"),
    [
        ([SINK, HOOK], "b.py", []),
        ([SINK, Placed(Role.ENTRYPOINT, "a.py", Status.ANCHORED)], "", []),
        ([SINK], "", ["an entrypoint or registration"]),
        ([HOOK, Placed(Role.SINK, "a.py", Status.ABSENT)], "", ["a sink"]),
        ([SINK, HOOK], "c.py", ["a place in c.py, the file under review"]),
    ],
)
def test_a_finding_stands_alone_on_its_own_unrefused_exhibits(exhibits, root, missing):
    assert lacks(exhibits, root) == missing
