"""Checks the amendments of a publication in a JSON export."""

from verifier.errors import BadInput
from verifier.json_value import Json
from verifier.published_advisory import digest_of_content
from verifier.readers import loose
from verifier.readers.filing import Filing


def check_amendments(filing: Filing, name: str, item: dict[str, Json]) -> list[str]:
    """Returns a sentence on each. Each names the digest before it, so none can be changed, moved or cut out."""
    publication, said = loose.mapping(item.get("publication")), []
    basis, last = publication.get("digest"), loose.mapping(publication.get("advisory"))
    for each in loose.mappings(publication.get("amendments")):
        last = loose.mapping(each.get("amendment"))
        which = f"amendment {loose.name(str(last.get('number')))}"
        if last.get("basis") != basis:
            raise _altered(filing, name, f"its {which} does not follow the digest before it")
        basis = each.get("digest")
        if each.get("purged"):
            filing.warn(f"{name} says that leaked text was purged from its {which}, so that digest was not checked")
        elif digest_of_content(last) == basis:
            said.append(f"Its {which} fits its digest, {basis}. Compare that with its publisher's.")
        else:
            raise _altered(filing, name, f"its {which} does not fit its digest")
    if "disclosure" in last and not _states(item, publication, loose.mapping(last["disclosure"])):
        raise _altered(filing, name, "its disclosure is not the one that its digests cover")
    return said


def _states(item: dict[str, Json], publication: dict[str, Json], in_force: dict[str, Json]) -> bool:
    """Whether the export's copies of the disclosure agree with the one in force. An embargo may have run out."""
    expected = {name: value or None for name, value in in_force.items()}
    stated = loose.mapping(publication.get("disclosure"))
    if stated.get("embargo_until") is None:
        expected["embargo_until"] = None
    cve = expected.get("cve") or loose.mapping(publication.get("advisory")).get("cve") or None
    return stated == expected and (item.get("cve"), item.get("fixed_in")) == (cve, expected.get("fixed_in"))


def _altered(filing: Filing, name: str, how: str) -> BadInput:
    return BadInput(f"{filing.name}: {name} was altered after it was published: {how}.")
