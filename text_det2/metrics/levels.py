"""Labels are of words or of lines. Telling which, and joining detected words to suit the latter."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..formats import ImageLabels, Region
from ..formats.submissions import quad_for
from ..geometry.instance import TextInstance
from ..geometry.polygons import outlines, to_shapes
from ..geometry.quads import make_convex, start_at_top_left
from ..layout.direction import directed
from ..layout.lines import group_lines, join_line
from .scene import Scene

LEVELS = ("word", "line")

_LINE_SHARE = 0.15  # of the regions hold several words, at least, where lines were labelled
_FEW_TEXTS = 3  # so few different ones are an editor's placeholders, such as "TEMPORARY"


def are_transcribed(truth: Sequence[ImageLabels]) -> bool:
    """Whether the regions' texts can be trusted to show which hold several words."""
    texts = _texts(truth)
    distinct = set(filter(None, texts))
    return 2 * texts.count(None) < len(texts) and len(distinct) > min(_FEW_TEXTS, len(texts) - 1)


def _texts(truth: Sequence[ImageLabels]) -> list[str | None]:
    return [region.text for record in truth for region in record.regions if not region.ignore]


def level_of(truth: Sequence[ImageLabels], scene: Scene) -> str:
    """Which of LEVELS labels are at: by their texts or else by the words found in some of them."""
    if not are_transcribed(truth):
        return "line" if _hold_several(scene) else "word"
    is_spaced = [" " in (text or "").strip() for text in _texts(truth)]
    return "line" if np.mean(is_spaced) > _LINE_SHARE else "word"


def needs_joining(scene: Scene) -> bool:
    """Whether the ground truth is lines, and the detections are not."""
    truth = [record for record, _ in scene.pictures]
    return _hold_several(scene) and level_of(truth, scene) == "line"


def _hold_several(scene: Scene) -> bool:
    """Whether many of the regions hold several detections."""
    inside = scene.overlaps.truth[scene.overlaps.tau > 0.5]
    counts = np.bincount(inside, minlength=len(scene.regions))[~scene.ignore]
    return bool((counts > 1).sum() > _LINE_SHARE * len(counts))


def joined(found: ImageLabels, threshold: float | None = None) -> ImageLabels:
    """The words that reach the threshold, as the lines that `detect --level line` makes of them."""
    regions = [r for r in found.regions if not threshold or r.score is None or r.score >= threshold]
    shaped = zip(regions, outlines(to_shapes([r.polygon for r in regions])), strict=True)
    polygons = {region: polygon for region, polygon in shaped if polygon is not None}
    quads = make_convex(np.reshape([*map(quad_for, polygons)], (-1, 4, 2)))
    is_directed = all(region.quad is not None for region in polygons)
    words = [
        TextInstance(polygon, quad, region.score or 0.0)
        for (region, polygon), quad in zip(
            polygons.items(), quads if is_directed else start_at_top_left(quads), strict=True
        )
    ]
    words = words if is_directed else directed(words)
    region_of = dict(zip(words, polygons, strict=True))
    lines = [region for region in regions if region not in polygons]  # without area, and so false
    for members in group_lines(words):
        line, parts = join_line(members), [region_of[word] for word in members]
        texts = [part.text for part in parts if part.text is not None]
        text = " ".join(filter(None, texts)) if texts else None
        score = None if parts[0].score is None else line.score
        lines.append(Region(line.polygon, text, score=score, quad=line.quad))
    return replace(found, regions=lines)
