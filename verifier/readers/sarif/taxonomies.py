"""The CWEs that a result's `taxa` and a rule's `relationships` refer to."""

from collections.abc import Iterable

from verifier.json_value import Json
from verifier.readers import loose


class Taxonomies:
    def __init__(self, value: Json) -> None:
        self._listed = [loose.mapping(each) for each in loose.sequence(value)]

    def cwes(self, references: Iterable[Json]) -> tuple[int, ...]:
        ids = []
        for reference in map(loose.mapping, references):
            named = loose.mapping(reference.get("toolComponent"))
            taxonomy = _find(self._listed, named, "name")
            taxon = loose.text(reference.get("id")) or loose.text(
                _find(loose.sequence(taxonomy.get("taxa")), reference, "id").get("id")
            )
            if "cwe" in (loose.token(named.get("name") or taxonomy.get("name")), taxon[:3].lower()):
                ids.append(taxon)
        return loose.cwes(ids)


def _find(listed: list[Json], reference: dict[str, Json], name: str) -> dict[str, Json]:
    """The item that a reference names by its index, guid or `name` field."""
    index = loose.integer(reference.get("index"))
    if index is not None and 0 <= index < len(listed):
        return loose.mapping(listed[index])
    wanted = {key: text for key in ("guid", name) if (text := loose.text(reference.get(key)).lower())}
    items = map(loose.mapping, listed if wanted else ())
    return next((each for each in items if any(loose.text(each.get(k)).lower() == wanted[k] for k in wanted)), {})
