"""`text-det2 evaluate`."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from . import label_options
from .label_options import check_choice
from .options import LEVEL

if TYPE_CHECKING:
    from ..formats import ImageLabels
    from ..metrics import Evaluation


@click.command(short_help="Score detections against ground truth.")
@click.option(
    "--gt", type=Path, required=True, metavar="LABELS", help="The ground truth, in any format."
)
@click.option(
    "--pred",
    type=Path,
    required=True,
    multiple=True,
    metavar="DETECTIONS",
    help="The results, in any format. Repeat it to compare others with the first.",
)
@click.option(
    "--level",
    type=LEVEL,
    default="word",
    help="What the labels are. For lines, detected words are joined first.",
)
@click.option(
    "--protocol",
    default="iou",
    metavar="NAME",
    help="iou, iou_ap, tiou, ctw1500_voc, icdar2013, icdar2013_deteval, "
    "total_text_deteval, total_text_deteval_raster, icdar2003 or words_read.",
)
@click.option(
    "--shape",
    metavar="quad|polygon",
    help="Which outline of a detection is scored. By default its quad against labels in "
    "the files of ICDAR 2015 or MLT (gt_*.txt), and otherwise its polygon.",
)
@click.option("--threshold", type=float, help="Count only the detections with at least this score.")
@label_options.as_json
@click.option("--report", type=Path, metavar="FILE.html", help="Also write a page on the errors.")
@label_options.images
@label_options.layout("--gt-layout")
@label_options.layout("--pred-layout")
@label_options.frame
@label_options.split
@label_options.classes
def evaluate(
    gt: Path,
    pred: Sequence[Path],
    level: str,
    protocol: str,
    shape: str | None,
    threshold: float | None,
    as_json: bool,
    report: Path | None,
    images: Path | None,
    gt_layout: str | None,
    pred_layout: str | None,
    frame: str | None,
    split: str | None,
    classes: Sequence[str] | None,
) -> None:
    """Score detections against ground truth, by a benchmark's official protocol."""
    from .. import formats, metrics
    from ..formats.names import without_common_folder
    from ..metrics.levels import needs_joining

    check_choice("--protocol", protocol, metrics.PROTOCOLS)
    check_choice("--shape", shape, metrics.SHAPES)
    check_choice("--gt-layout", gt_layout, formats.LAYOUTS)
    check_choice("--pred-layout", pred_layout, formats.LAYOUTS)
    check_choice("--frame", frame, formats.FRAMES)
    if threshold is not None and not math.isfinite(threshold):
        raise click.BadParameter("must be a finite number", param_hint="--threshold")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("must end in .html", param_hint="--report")

    truth = formats.read_labels(
        gt, images, role="truth", layout=gt_layout, frame=frame, split=split, classes=classes
    )
    shape = shape or ("quad" if all(map(_is_icdar_quads, truth)) else "polygon")
    results: list[tuple[str, Evaluation]] = []
    for path in pred:
        found = formats.read_labels(path, role="detections", layout=pred_layout, classes=classes)
        evaluation = metrics.evaluate(
            truth, found, protocol, shape=shape, threshold=threshold, level=level
        )
        if pred_layout is None:
            _refuse_swapped_axes(evaluation, truth, found, path)
        if missing := len(truth) - len(found):
            share = f"{missing} of {len(truth)} pictures"
            click.echo(f"{path}: {share} have no result: all missed.", err=True)
        if level == "word" and protocol != "words_read" and needs_joining(evaluation.scene):
            click.echo(
                f"{path}: these are words, and the labels lines: add --level line.", err=True
            )
        results.append((str(path), evaluation))
    if len(results) == 1:
        summary = evaluation.summary()
        click.echo(json.dumps(summary) if as_json else _describe(summary))
    else:
        comparison = _compare(results)
        click.echo(json.dumps(comparison) if as_json else _describe_comparison(comparison))
    if report:
        from ..formats.writing import check_not_input
        from ..report import write_report

        check_not_input([report], [gt, *pred])
        labels = without_common_folder(str(path.absolute()) for path in pred)
        others = [(label, other) for label, (_, other) in zip(labels, results[:-1], strict=False)]
        title = f"{labels[-1]} against {gt.absolute().name}"
        write_report(evaluation, report, title, name=labels[-1], others=others)
        click.echo(f"Wrote {report}", err=True)


def _compare(results: list[tuple[str, "Evaluation"]]) -> dict[str, Any]:
    (baseline, first), *others = results
    return {
        "results": [{"pred": name} | evaluation.summary() for name, evaluation in results],
        "differences": [
            {"pred": name, "baseline": baseline} | other.gain_over(first) for name, other in others
        ],
    }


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
    scene, protocol, threshold = evaluation.scene, evaluation.protocol, evaluation.threshold
    other = metrics.evaluate(
        truth, swapped, protocol, shape=scene.shape, threshold=threshold, level=scene.level
    )
    if other.hmean > 2 * evaluation.hmean + 10:
        raise InputError(
            f"{pred}: hmean is {evaluation.hmean:.1f} with x before y, but {other.hmean:.1f} with "
            "y first, as in Total-Text's submissions. Say which with --pred-layout yx or polygons"
        )


def _describe(summary: dict[str, Any]) -> str:
    counts = "Counted regions: {counted_gt}. Counted detections: {counted_detections}."
    if summary["protocol"] == "words_read":
        counts = "Labelled words: {counted_gt}. Words given: {counted_detections}."
    joined = " of joined words" * (summary["level"] == "line")
    heading = "Protocol {protocol}, {shape}s" + joined + ". Pictures: {pictures}. " + counts
    lines = [heading.format(**summary), *_figures(summary)]
    if "best_threshold" in summary:
        lines.append(
            "Best threshold {best_threshold}: precision {best_precision:.2f}, "
            "recall {best_recall:.2f}, hmean {best_hmean:.2f}".format(**summary)
        )
    return "\n".join(lines)


def _figures(values: dict[str, Any], sign: str = "") -> Iterator[str]:
    for name in ("precision", "recall", "hmean", "ap"):
        if name in values:
            ends = " to ".join(
                f"{end:{sign}.2f}" for end in values.get("interval", {}).get(name, ())
            )
            yield f"{name:<10}{values[name]:{sign}6.2f}" + (ends and f"   95% interval {ends}")


def _describe_comparison(comparison: dict[str, Any]) -> str:
    from ..metrics.scoring import verdict

    parts = [f"{summary['pred']}\n{_describe(summary)}" for summary in comparison["results"]]
    for gain in comparison["differences"]:
        lines = ["{pred} minus {baseline}".format(**gain), *_figures(gain, "+"), verdict(gain)]
        parts.append("\n".join(lines))
    return "\n\n".join(parts)
