"""`text-det2 check`."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import label_options
from .label_options import check_choice

if TYPE_CHECKING:
    from ..formats.checking import Findings


@click.command
@label_options.labels
@label_options.images
@label_options.as_json
@label_options.layout()
@label_options.frame
@label_options.split
@label_options.classes
def check(
    labels: Path,
    images: Path | None,
    as_json: bool,
    layout: str | None,
    frame: str | None,
    split: str | None,
    classes: Sequence[str] | None,
) -> None:
    """List every fault of a data set by file and line. The exit status is 1 if it has any."""
    from .. import formats

    check_choice("--layout", layout, formats.LAYOUTS)
    check_choice("--frame", frame, formats.FRAMES)
    findings = formats.check_labels(
        labels, images, layout=layout, frame=frame, split=split, classes=classes
    )
    text = json.dumps(asdict(findings)) if as_json else _describe(findings, images is not None)
    encoding = sys.stdout.encoding or "utf-8"  # a pipe on Windows lacks most of the world's letters
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding))
    if not all(fault.is_note for fault in findings.faults):
        sys.exit(1)


def _describe(findings: "Findings", saw_pictures: bool) -> str:
    lines = [f"{'note: ' * fault.is_note}{fault}" for fault in findings.faults]
    lines += [""] * bool(lines) + [f"{'format':<26}{', '.join(findings.formats) or 'unknown':>9}"]
    lines += [f"{name:<26}{count:>9}" for name, count in findings.counts.items()]
    lines += ["", f"{'':<26}{'least':>9}{'5%':>9}{'median':>9}{'95%':>9}{'most':>9}"]
    for name, values in findings.sizes.items():
        lines.append(f"{name:<26}" + "".join(f"{value:>9g}" for value in values))
    for is_note, title in ((True, "Notes"), (False, "Faults")):
        kinds = Counter(fault.kind for fault in findings.faults if fault.is_note == is_note)
        if kinds or not is_note:
            lines += ["", f"{title}: {kinds.total() or 'none'}"]
            lines += [f"  {kind:<24}{count:>9}" for kind, count in kinds.most_common()]
    if not saw_pictures:
        lines += ["", "The pictures were not checked; --images names their folder."]
    return "\n".join(lines)
