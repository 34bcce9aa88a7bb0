"""Families of CWE classes that models use for one and the same flaw."""

from collections.abc import Collection

# A CWE can be in several families. Catch-alls such as CWE-20 and CWE-74 are in none: they would match everything.
FAMILIES = {
    "SQL injection": {89, 564, 943},
    "command injection": {77, 78, 88},
    "code injection": {94, 95, 96, 917, 1336},
    "cross-site scripting": {79, 80, 83, 87, 116},
    "path traversal": {22, 23, 35, 36, 73},
    "file inclusion": {73, 98, 829},
    "file upload": {434, 646},
    "authorisation": {269, 284, 285, 425, 639, 862, 863},
    "authentication": {284, 287, 288, 290, 306},
    "missing check": {306, 862},
    "disclosure": {200, 201, 209, 215, 359, 497, 532, 538, 552},
    "credentials in code": {259, 321, 798},
    "cleartext storage": {256, 312, 522},
    "weak cryptography": {326, 327, 328, 759, 760, 916},
    "weak randomness": {330, 331, 335, 338, 340},
    "certificate checks": {295, 297, 599},
    "signature checks": {345, 347},
    "deserialisation": {502, 915},
    "request forgery by the server": {441, 918},
    "XML entities": {611, 776, 827},
    "header injection": {93, 113},
    "exhaustion": {400, 674, 770, 789, 834, 1333},
    "races": {362, 366, 367},
    "buffer bounds": {119, 120, 121, 122, 125, 787, 788},
    "integer range": {190, 191, 680, 681},
    "freed memory": {415, 416, 825},
}


def cwes_related(ours: Collection[int], theirs: Collection[int]) -> bool:
    """They share a class or a family."""
    return not set(ours).isdisjoint(theirs) or any(
        not family.isdisjoint(ours) and not family.isdisjoint(theirs) for family in FAMILIES.values()
    )
