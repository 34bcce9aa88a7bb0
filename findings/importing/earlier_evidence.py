"""What a known finding keeps of its earlier exhibits when a run reports it again."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from findings.evidence.exhibits import StoredExhibit, exhibits_from_json, load_excerpts
from findings.models import Anchoring
from verifier.recognition.file_hasher import with_span_of
from verifier.recognition.identity import Identity, primary_exhibit_index
from verifier.recognition.line_hashes import KeyedHasher


def load_exhibits(project_id: int, anchoring_ids: Iterable[int], hasher: KeyedHasher) -> dict[int, list[StoredExhibit]]:
    """By finding id, and with `with_spans` applied."""
    rows = Anchoring.objects.filter(id__in=list(anchoring_ids)).values_list("finding", "exhibits")
    return with_spans(project_id, {finding: exhibits_from_json(exhibits) for finding, exhibits in rows}, hasher)


def with_spans(
    project_id: int, exhibits: Mapping[int, list[StoredExhibit]], hasher: KeyedHasher
) -> dict[int, list[StoredExhibit]]:
    """An exhibit that was stored without token hashes gets those that its excerpt gives."""

    def lacks_span(each: StoredExhibit) -> bool:
        return bool(each.mark and each.mark.height and not each.mark.span)

    def with_span(each: StoredExhibit) -> StoredExhibit:
        if not (each.mark and lacks_span(each) and each.digest in excerpts):
            return each
        return replace(each, mark=with_span_of(each.mark, excerpts[each.digest].text, each.path, hasher))

    excerpts = load_excerpts(project_id, (each for listed in exhibits.values() for each in listed if lacks_span(each)))
    return {finding: [*map(with_span, listed)] for finding, listed in exhibits.items()}


def carry_over(
    before: Sequence[StoredExhibit], old: Identity, reported: Sequence[StoredExhibit], new: Identity
) -> tuple[list[StoredExhibit], Identity]:
    """The exhibits and the identity to store. An exhibit that was not found says nothing about the code."""
    if any(each.status.found for each in before) and reported and not any(each.status.found for each in reported):
        return list(before), old
    exhibits, uncited = list(reported), [each for each in before if each.status.found]
    # Equal text is taken first, so that two exhibits in one statement do not swap.
    for exact in (True, False):
        for index, each in enumerate(reported):
            if exhibits[index] is each and (earlier := _same_exhibit(each, uncited, exact)):
                uncited.remove(earlier)
                exhibits[index] = under_earlier_hash(each, earlier)
    lost = Counter(each.role for each in before if each.status.found)
    lost.subtract(each.role for each in reported if each.status.found)
    for index, each in enumerate(reported):
        if not each.status.found and lost[each.role] > 0 and not _refused_before(each, before):
            exhibits[index] = next(earlier for earlier in uncited if earlier.role is each.role)
            uncited.remove(exhibits[index])
            lost[each.role] -= 1
    sink_kept = (primary := primary_exhibit_index(reported)) is not None and not reported[primary].status.found
    return exhibits, old if sink_kept and old.in_source else new


def under_earlier_hash(exhibit: StoredExhibit, earlier: StoredExhibit) -> StoredExhibit:
    """Promotions, strikes and verdicts name an exhibit by its text hash, and must outlive a reformatting."""
    assert exhibit.mark and earlier.mark
    return replace(exhibit, mark=replace(exhibit.mark, text=earlier.mark.text))


def _same_exhibit(exhibit: StoredExhibit, earlier: list[StoredExhibit], exact: bool) -> StoredExhibit | None:
    if not (mark := exhibit.mark) or not exhibit.status.found:
        return None
    for each in earlier:
        if (
            each.role is exhibit.role
            and each.mark
            and (each.mark.text == mark.text if exact else each.mark.same_code(mark))
        ):
            return each
    return None


def _refused_before(exhibit: StoredExhibit, before: Sequence[StoredExhibit]) -> bool:
    """The tool repeats a mistake, so this is not what became of an exhibit that was found."""
    return any(not each.status.found and (each.path, each.mark) == (exhibit.path, exhibit.mark) for each in before)
