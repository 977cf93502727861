"""Groups of things that are linked, directly or through others."""

from collections.abc import Iterable


def connected_groups(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The numbers below `count`, grouped so that each linked pair is in one group."""
    groups = [[index] for index in range(count)]
    for first, second in links:
        if groups[first] is not groups[second]:
            larger, smaller = sorted([groups[first], groups[second]], key=len, reverse=True)
            larger.extend(smaller)
            for member in smaller:
                groups[member] = larger
    return [group for index, group in enumerate(groups) if group[0] == index]
