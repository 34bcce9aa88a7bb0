"""Groups reports that seem to be about one flaw, by average linkage."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from heapq import heapify, heappop, heappush

LEAST_LIKENESS = 0.13  # Of two groups' reports, on average.


def clusters_of(
    keys: Iterable[int], likeness: Mapping[tuple[int, int], float], apart: Collection[tuple[int, int]] = ()
) -> list[list[int]]:
    """`likeness` has each pair once, or leaves it out if it is low. Two keys that are `apart` share no group."""
    groups = {key: [key] for key in keys}
    totals = defaultdict[int, dict[int, float]](dict)
    for (one, other), score in {**likeness, **dict.fromkeys(apart, float("-inf"))}.items():
        if one in groups and other in groups and one != other:
            totals[one][other] = totals[other][one] = score

    def average(one: int, other: int) -> float:
        return totals[one][other] / (len(groups[one]) * len(groups[other]))

    waiting = [(-average(one, other), one, other) for one in totals for other in totals[one] if one < other]
    heapify(waiting)
    while waiting and -waiting[0][0] >= LEAST_LIKENESS:
        score, one, other = heappop(waiting)
        if one not in groups or other not in groups or average(one, other) != -score:
            continue
        groups[one] += groups.pop(other)
        del totals[one][other]
        for third, total in totals.pop(other).items():
            if third != one:
                del totals[third][other]
                totals[one][third] = totals[third][one] = totals[one].get(third, 0) + total
        for third in totals[one]:
            heappush(waiting, (-average(one, third), min(one, third), max(one, third)))
    return [sorted(each) for each in groups.values()]
