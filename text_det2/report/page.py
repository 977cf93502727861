"""Filling in the report's template."""

import base64
import io
from collections import Counter
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from ..atomic import write_file
from ..errors import InputError
from ..formats import ImageLabels
from ..formats.frames import size_in
from ..formats.pictures import find_picture
from ..metrics import Evaluation
from ..metrics.curve import Curve
from ..metrics.scene import Scene
from ..metrics.scoring import verdict
from ..pictures.images import Page, read_image, turned_upright
from .breakdown import recall_by_trait
from .errors import KINDS, UNCOUNTED, Verdicts, classify

WORST_PICTURES = 12
DIFFERING_PICTURES = 8
_PICTURE_SIDE = 1100
_CURVE_POINTS = 300


def write_report(
    evaluation: Evaluation,
    path: str | Path,
    title: str = "",
    *,
    name: str = "",
    others: Sequence[tuple[str, Evaluation]] = (),
) -> None:
    """Write one self-contained page. Its errors are the `iou` rule's, whatever the protocol.

    Args:
        evaluation: the result that the page describes in full.
        path, title: the page's file, and a line for its top.
        name: what the result is called beside the others.
        others: named results on the same pictures. Each result is compared with the first of them.
    """
    results = [*others, (name, evaluation)]
    judged = [(e.scene, classify(Evaluation(e.scene, "iou", e.threshold))) for _, e in results]
    errors = np.array([_errors_by_picture(*pair) for pair in judged])  # (results, pictures)
    scene, verdicts = judged[-1]
    counts = _error_counts(verdicts.truth, verdicts.found)
    gains = [None, *(other.gain_over(results[0][1]) for _, other in results[1:])]
    compared = [
        {"name": label, "summary": other.summary(), "gain": gain, "verdict": gain and verdict(gain)}
        for (label, other), gain in zip(results, gains, strict=True)
    ]

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        title=title,
        summary=compared[-1]["summary"],
        compared=compared if others else [],
        differing=[
            [_picture(*pair, number) for pair in judged]
            for number in _highest(np.ptp(errors, axis=0), DIFFERING_PICTURES)
        ],
        curve=_curve_points(evaluation.curve),
        errors=[(kind, counts[kind], meaning) for kind, meaning in KINDS.items()],
        traits=recall_by_trait(scene, verdicts),
        pictures=[_picture(scene, verdicts, n) for n in _highest(errors[-1], WORST_PICTURES)],
    )
    write_file(Path(path), page.encode(errors="backslashreplace"))


def _errors_by_picture(scene: Scene, verdicts: Verdicts) -> np.ndarray:
    unmatched = scene.truth_picture[np.isin(verdicts.truth, [*KINDS])]
    false_alarms = scene.found_picture[verdicts.found == "false alarm"]
    return np.bincount(np.concatenate([unmatched, false_alarms]), minlength=len(scene.pictures))


def _highest(values: np.ndarray, most: int) -> list[int]:
    return [number for number in np.argsort(-values, kind="stable")[:most] if values[number]]


def _error_counts(truth: np.ndarray, found: np.ndarray) -> Counter[str]:
    """False alarms are counted in detections, and the other kinds in words."""
    return Counter([kind for kind in truth if kind in KINDS] + [*found[found == "false alarm"]])


def _curve_points(curve: Curve | None) -> list[tuple[float, ...]]:
    """Threshold, precision, recall and hmean, at no more points than a drawing needs."""
    if curve is None:
        return []
    chosen = np.linspace(0, len(curve.thresholds) - 1, _CURVE_POINTS).round().astype(int)
    return list(zip(*(column[np.unique(chosen)].tolist() for column in curve), strict=True))


def _picture(scene: Scene, verdicts: Verdicts, number: int) -> dict[str, Any]:
    truth, found = scene.pictures[number]
    regions, detections = scene.truth_spans[number], scene.found_spans[number]
    outlines = [
        ("truth", kind, region.polygon, region.text or "")
        for region, kind in zip(scene.regions[regions], verdicts.truth[regions], strict=True)
    ] + [
        ("detection", kind, polygon, f"score {score:.3f}" if scene.has_scores else "")
        for polygon, score, kind in zip(
            scene.found[detections],
            scene.scores[detections],
            verdicts.found[detections],
            strict=True,
        )
        if kind != UNCOUNTED
    ]
    reach = 1.05 * np.vstack([(1, 1), *(polygon for _, _, polygon, _ in outlines)]).max(axis=0)
    stated: Any = next(((r.width, r.height) for r in (truth, found) if r and r.width), None)
    image, size = _embedded(truth) or (found and _embedded(found)) or ("", stated or reach.round())
    return {
        "name": truth.name_with_page(),
        "image": image,
        "width": int(size[0]),
        "height": int(size[1]),
        "errors": _error_counts(verdicts.truth[regions], verdicts.found[detections]),
        "outlines": [
            (side, kind, " ".join(f"{x:.1f},{y:.1f}" for x, y in polygon), remark)
            for side, kind, polygon, remark in outlines
        ],
    }


def _embedded(record: ImageLabels) -> tuple[str, tuple[int, int]] | None:
    """The picture as a small base64 JPEG, in the record's frame, and its full size."""
    if not (picture := find_picture(record)):
        return None
    path, page, header = picture
    try:
        pixels = read_image(Page(path, page), least_scale=_PICTURE_SIDE / max(header[:2]))
    except InputError:
        return None
    if record.frame == "stored":  # 6 and 8 undo each other, and any other turn undoes itself
        pixels = turned_upright(pixels, {6: 8, 8: 6}.get(header.orientation, header.orientation))
    shown, buffer = Image.fromarray(pixels), io.BytesIO()
    shown.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    shown.save(buffer, "JPEG", quality=78)
    return base64.b64encode(buffer.getvalue()).decode(), size_in(record.frame, header)
