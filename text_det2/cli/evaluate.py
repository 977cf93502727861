"""`text-det2 evaluate`."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from .label_options import AsJson, Classes, Frame, Images, Layout, Split, check_choice

if TYPE_CHECKING:
    from ..formats import ImageLabels
    from ..metrics import Evaluation


def evaluate(
    gt: Annotated[Path, typer.Option(metavar="LABELS", help="The ground truth, in any format.")],
    pred: Annotated[Path, typer.Option(metavar="DETECTIONS", help="The results, in any format.")],
    protocol: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="iou, iou_ap, tiou, ctw1500_voc, icdar2013, icdar2013_deteval, "
            "total_text_deteval, total_text_deteval_raster, icdar2003 or words_read.",
        ),
    ] = "iou",
    shape: Annotated[
        str | None,
        typer.Option(
            metavar="quad|polygon",
            help="Which outline of a detection is scored. By default its quad against labels in "
            "the files of ICDAR 2015 or MLT (gt_*.txt), and otherwise its polygon.",
        ),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Count only the detections with at least this score.")
    ] = None,
    as_json: AsJson = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page on the errors.")
    ] = None,
    images: Images = None,
    gt_layout: Layout = None,
    pred_layout: Layout = None,
    frame: Frame = None,
    split: Split = None,
    classes: Classes = None,
) -> None:
    """Score detections against ground truth, by a benchmark's official protocol."""
    from .. import formats, metrics

    check_choice("--protocol", protocol, metrics.PROTOCOLS)
    check_choice("--shape", shape, metrics.SHAPES)
    check_choice("--gt-layout", gt_layout, formats.LAYOUTS)
    check_choice("--pred-layout", pred_layout, formats.LAYOUTS)
    check_choice("--frame", frame, formats.FRAMES)
    if threshold is not None and not math.isfinite(threshold):
        raise typer.BadParameter("must be a finite number", param_hint="--threshold")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise typer.BadParameter("must end in .html", param_hint="--report")

    truth = formats.read_labels(
        gt, images, role="truth", layout=gt_layout, frame=frame, split=split, classes=classes
    )
    found = formats.read_labels(pred, role="detections", layout=pred_layout, classes=classes)
    shape = shape or ("quad" if all(map(_is_icdar_quads, truth)) else "polygon")
    evaluation = metrics.evaluate(truth, found, protocol, shape=shape, threshold=threshold)
    if pred_layout is None:
        _refuse_swapped_axes(evaluation, truth, found, pred)
    summary = evaluation.summary()
    if missing := summary["pictures_without_result"]:
        typer.echo(f"{missing} of {len(truth)} pictures have no result: all missed.", err=True)
    typer.echo(json.dumps(summary) if as_json else _describe(summary))
    if report:
        from ..formats.writing import check_not_input
        from ..report import write_report

        check_not_input([report], [gt, pred])
        write_report(evaluation, report, f"{pred.absolute().name} against {gt.absolute().name}")
        typer.echo(f"Wrote {report}", err=True)


def _is_icdar_quads(record: "ImageLabels") -> bool:
    return record.format in ("quads", "mlt") and Path(record.source).name.lower().startswith("gt_")


def _refuse_swapped_axes(
    evaluation: "Evaluation", truth: list["ImageLabels"], found: list["ImageLabels"], pred: Path
) -> None:
    """Total-Text's submissions put y first, and only their score shows it."""
    from .. import metrics

    if evaluation.hmean > 25 or any(r.format not in ("quads", "polygons") for r in found):
        return
    swapped = [
        replace(record, regions=[replace(r, polygon=r.polygon[:, ::-1]) for r in record.regions])
        for record in found
    ]
    shape, threshold = evaluation.scene.shape, evaluation.threshold
    other = metrics.evaluate(truth, swapped, evaluation.protocol, shape=shape, threshold=threshold)
    if other.hmean > 2 * evaluation.hmean + 10:
        raise InputError(
            f"{pred}: hmean is {evaluation.hmean:.1f} with x before y, but {other.hmean:.1f} with "
            "y first, as in Total-Text's submissions. Say which with --pred-layout yx or polygons"
        )


def _describe(summary: dict[str, Any]) -> str:
    counts = "Counted regions: {counted_gt}. Counted detections: {counted_detections}."
    if summary["protocol"] == "words_read":
        counts = "Labelled words: {counted_gt}. Words given: {counted_detections}."
    lines = [("Protocol {protocol}, {shape}s. Pictures: {pictures}. " + counts).format(**summary)]
    for name in ("precision", "recall", "hmean", "ap"):
        if name in summary:
            interval = summary.get("interval", {}).get(name)
            spread = "   95% interval {:.2f} to {:.2f}".format(*interval) if interval else ""
            lines.append(f"{name:<10}{summary[name]:6.2f}{spread}")
    if "best_threshold" in summary:
        lines.append(
            "Best threshold {best_threshold}: precision {best_precision:.2f}, "
            "recall {best_recall:.2f}, hmean {best_hmean:.2f}".format(**summary)
        )
    return "\n".join(lines)
