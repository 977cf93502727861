"""ICDAR 2003's rule: each box earns its best match, with no threshold and no exclusivity."""

from .matching import Candidates, Match, Pair, by_side, select
from .scene import Scene


def icdar2003(scene: Scene) -> Candidates:
    overlaps, both = scene.measure_boxes()
    # The rule knows no don't-care. Where labels have some, they are treated as in `iou`.
    counted = scene.kept(overlaps, overlaps.tau > 0.5)
    enclosing = (both[..., 2:].max(axis=0) - both[..., :2].min(axis=0)).prod(axis=1)
    value = overlaps.shared / enclosing
    pairs = select(overlaps, scene.between_counted(overlaps, counted), value, value)
    return Candidates(counted, pairs, _match)


def _match(pairs: list[Pair]) -> list[Match]:
    matches = []
    for groups, (recall, precision) in zip(by_side(pairs), ((1, 0), (0, 1)), strict=True):
        for group in groups.values():
            truth, found, value, *_ = max(group, key=lambda pair: pair.recall)
            matches.append(Match((truth,), (found,), recall * value, precision * value))
    return matches
