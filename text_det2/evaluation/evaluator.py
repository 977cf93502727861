"""Detectron2's view of the text detection protocols."""

import json
import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from detectron2.data import DatasetCatalog, MetadataCatalog
from detectron2.evaluation import DatasetEvaluator
from detectron2.utils import comm

from ..atomic import write_file
from ..data.dataset_dicts import from_dicts, is_phrase
from ..formats import ImageLabels, Region, read_labels, write_labels
from ..metrics import Evaluation, evaluate
from ..modeling.instances import to_words

logger = logging.getLogger(__name__)

_REPORTED = (
    "precision",
    "recall",
    "hmean",
    "threshold",
    "best_threshold",
    "best_hmean",
    "counted_gt",
)


def truth_of(dataset_name: str) -> list[ImageLabels]:
    """A registered set's labels, as words are scored against them: its phrases are don't-care."""
    metadata = MetadataCatalog.get(dataset_name)
    if read := metadata.get("read_labels"):
        level = metadata.get("level", "word")
        return [
            replace(
                record,
                name=str(record.path),
                regions=[
                    replace(r, ignore=r.ignore or is_phrase(r, level)) for r in record.regions
                ],
            )
            for record in read()
        ]
    if metadata.get("json_file") and metadata.get("image_root"):
        # Detectron2's COCO loader drops small polygons, and keys such as CVAT's rotation.
        return read_labels(metadata.json_file, metadata.image_root, role="truth")
    return from_dicts(DatasetCatalog.get(dataset_name))


class TextEvaluator(DatasetEvaluator):
    """Scores detections as `text-det2 evaluate` does.

    Args:
        dataset_name: any registered set with polygons, masks or boxes.
        output_dir: where to leave the detections and the full scores, named after the set.
        threshold: the least score of the detections that count. The best threshold is sought
            among all of them.
        shape: "quad" or "polygon". By default the data set's own.
    """

    def __init__(
        self,
        dataset_name: str,
        output_dir: str | Path | None = None,
        *,
        threshold: float = 0.0,
        shape: str | None = None,
    ) -> None:
        self._name = dataset_name
        self._metadata = MetadataCatalog.get(dataset_name)
        self._output_dir = Path(output_dir) if output_dir else None
        self._threshold = threshold
        self._shape = shape or self._metadata.get("shape", "polygon")
        self.reset()

    def reset(self) -> None:
        self._found: list[ImageLabels] = []

    def process(self, inputs: list[dict], outputs: list[dict]) -> None:
        """Keep one batch's detections.

        Args:
            inputs: for each picture its "file_name", and any "width", "height" and "page".
            outputs: for each picture its "instances", with (N,) `scores` and either
                `pred_polygons` with (N, 4, 2) `pred_quads`, or `pred_boxes` and any `pred_masks`.
        """
        for picture, output in zip(inputs, outputs, strict=True):
            regions = [
                Region(word.polygon, score=word.score, quad=word.quad)
                for word in to_words(output["instances"])
            ]
            size = picture.get("width"), picture.get("height")
            page = picture.get("page", 0)
            self._found.append(ImageLabels(str(picture["file_name"]), regions, *size, page))

    def evaluate(self) -> dict[str, dict[str, float]]:
        """Score all the detections kept since `reset`.

        Returns:
            The `iou` rule's figures under "text" and, where the set's official protocol is another,
            that one's under "text_" and its name. Precision, recall and hmean run from 0 to 100.
            Empty on any process but the main one, and for a set without public labels.
        """
        gathered = chain.from_iterable(comm.gather(self._found))
        if not comm.is_main_process():
            return {}
        # A sampler that gives every rank as many pictures repeats some.
        found = list({(record.name, record.page): record for record in gathered}.values())
        self._save(found, "jsonl", "detections.jsonl")
        if submission := self._metadata.get("submission_format"):
            path = self._save(map(self._above_threshold, found), submission, "submission.zip")
            logger.warning("%s has no public labels. Submit %s.", self._name, path or "detections")
            return {}

        by_iou = evaluate(truth_of(self._name), found, shape=self._shape, threshold=self._threshold)
        summaries = {"text": by_iou.summary()}
        if (protocol := self._metadata.get("protocol", "iou")) != "iou":
            official = Evaluation(by_iou.scene, protocol, self._threshold)
            summaries[f"text_{protocol}"] = official.summary()
        if self._output_dir:
            scores = self._output_dir / f"{self._name}_scores.json"
            write_file(scores, f"{json.dumps(summaries, indent=2)}\n".encode())
        # With no detections at all, no threshold is better than the present one.
        defaults = {"best_threshold": self._threshold, "best_hmean": 0.0}
        return {
            task: {key: float((defaults | summary)[key]) for key in _REPORTED}
            for task, summary in summaries.items()
        }

    def _above_threshold(self, record: ImageLabels) -> ImageLabels:
        kept = [region for region in record.regions if (region.score or 0) >= self._threshold]
        return replace(record, regions=kept)

    def _save(self, found: Iterable[ImageLabels], format: str, file_name: str) -> Path | None:
        if self._output_dir is None:
            return None
        path = self._output_dir / f"{self._name}_{file_name}"
        return write_labels(found, format, path, overwrite=True)
