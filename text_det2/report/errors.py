"""Sorting what the `iou` rule leaves unmatched into kinds of error."""

from typing import NamedTuple

import numpy as np

from ..metrics import Evaluation

KINDS = {
    "missed": "No detection comes near the word.",
    "false alarm": "A detection on no word, or a second one on a word already found.",
    "split": "Two or more detections lie mostly inside the word and together cover half of it.",
    "merged": "One detection covers half or more of this word and of another.",
    "loose": "A detection overlaps the word, with IoU from 0.1 to 0.5.",
}
FOUND, UNCOUNTED = "found", "uncounted"


class Verdicts(NamedTuple):
    """One of KINDS, FOUND or UNCOUNTED for each region and for each detection."""

    truth: np.ndarray
    found: np.ndarray


def classify(evaluation: Evaluation) -> Verdicts:
    scene, overlaps = evaluation.scene, evaluation.scene.overlaps
    truth = np.where(scene.ignore, UNCOUNTED, "missed").astype(object)
    found = np.where(evaluation.counted, "false alarm", UNCOUNTED).astype(object)
    truth[[match.truth[0] for match in evaluation.matches]] = FOUND
    found[[match.found[0] for match in evaluation.matches]] = FOUND

    def blame(kind: str, chosen: np.ndarray) -> None:
        chosen = chosen & (truth[overlaps.truth] == "missed")
        truth[overlaps.truth[chosen]] = kind
        detections = overlaps.found[chosen]
        found[detections[found[detections] == "false alarm"]] = kind

    counted = scene.between_counted(overlaps, evaluation.counted)
    covers = counted & (overlaps.sigma >= 0.5)
    words_covered = np.bincount(overlaps.found, covers, len(found))
    blame("merged", covers & (words_covered[overlaps.found] >= 2))

    unmatched = counted & (found[overlaps.found] != FOUND)
    pieces = unmatched & (overlaps.tau >= 0.5)
    piece_counts = np.bincount(overlaps.truth, pieces, len(truth))
    coverage = np.bincount(overlaps.truth, pieces * overlaps.sigma, len(truth))
    blame("split", pieces & ((piece_counts >= 2) & (coverage >= 0.5))[overlaps.truth])
    blame("loose", unmatched & (overlaps.iou >= 0.1))
    return Verdicts(truth, found)
