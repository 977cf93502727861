"""Scoring detections against ground truth."""

from pathlib import Path

import numpy as np
import shapely

from ..formats import ImageLabels
from ..geometry.polygons import overlaps, to_shapes


def score(
    truth: list[ImageLabels], found: list[ImageLabels], shape: str, threshold: float = 0.0
) -> dict[str, float]:
    """Precision, recall and their harmonic mean by the `iou` rule, and the best threshold."""
    by_name = {Path(record.name).stem: record.regions for record in found}
    counted = 0
    scores: list[float] = []
    pairs = []
    for record in truth:
        words = by_name.get(Path(record.name).stem, [])
        ignored = np.array([region.ignore for region in record.regions], bool)
        regions = to_shapes([region.polygon for region in record.regions])
        shapes = to_shapes(
            [w.quad if shape == "quad" and w.quad is not None else w.polygon for w in words]
        )
        rows, columns, shared = overlaps(regions, shapes)
        areas = shapely.area(shapes)[columns]
        kept = np.ones(len(words), bool)
        kept[columns[ignored[rows] & (shared > areas / 2)]] = False
        fits = shared > (shapely.area(regions)[rows] + areas - shared) / 2
        fits &= ~ignored[rows] & kept[columns]
        numbers = np.cumsum(kept) - 1 + len(scores)
        pairs += sorted(zip(rows[fits] + len(pairs) * 10**6, numbers[columns[fits]], strict=True))
        scores += [word.score or 0.0 for word, keep in zip(words, kept, strict=True) if keep]
        counted += int((~ignored).sum())

    def figures(lowest: float) -> dict[str, float]:
        rows, columns = set(), set()
        for row, column in pairs:
            if scores[column] >= lowest and row not in rows and column not in columns:
                rows.add(row)
                columns.add(column)
        total = int((np.array(scores) >= lowest).sum())
        return {
            "precision": 100 * len(rows) / max(total, 1),
            "recall": 100 * len(rows) / max(counted, 1),
            "hmean": 200 * len(rows) / max(total + counted, 1),
        }

    best, at = max((figures(step / 100)["hmean"], step / 100) for step in range(100))
    return figures(threshold) | {"best_threshold": at, "best_hmean": best}
