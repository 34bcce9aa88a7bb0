import pytest

from verifier.exhibit_placement import PlacedExhibit
from verifier.subjects.code import Code
from verifier.vocabulary import Role, Status

SINK = PlacedExhibit(Role.SINK, "a.py", Status.ANCHORED)
HOOK = PlacedExhibit(Role.REGISTRATION, "b.py", Status.LOCATED)


@pytest.mark.parametrize(
    ("exhibits", "root", "missing"),
    [
        ([SINK, HOOK], "b.py", []),
        ([SINK, PlacedExhibit(Role.ENTRYPOINT, "a.py", Status.ANCHORED)], "", []),
        ([SINK], "", ["an entrypoint or registration"]),
        ([HOOK, PlacedExhibit(Role.SINK, "a.py", Status.ABSENT)], "", ["a sink"]),
        ([SINK, HOOK], "c.py", ["a place in c.py, the file under review"]),
    ],
)
def test_a_finding_stands_alone_on_its_own_unrefused_exhibits(exhibits, root, missing):
    assert Code().lacks(exhibits, root) == missing
