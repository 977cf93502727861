"""Detectron2's view of the text detection protocols."""

from itertools import chain

import numpy as np
from detectron2.data import DatasetCatalog, MetadataCatalog
from detectron2.evaluation import DatasetEvaluator
from detectron2.utils import comm

from .formats import ImageLabels, Region
from .metrics import score
from .modeling.instances import to_words


class TextEvaluator(DatasetEvaluator):
    """Scores detections by the `iou` rule."""

    def __init__(
        self,
        dataset_name: str,
        output_dir: str | None = None,
        *,
        threshold: float = 0.0,
        shape: str | None = None,
    ) -> None:
        self._name = dataset_name
        self._metadata = MetadataCatalog.get(dataset_name)
        self._threshold = threshold
        self._shape = shape or self._metadata.get("shape", "polygon")
        self.reset()

    def reset(self) -> None:
        self._found: list[ImageLabels] = []

    def process(self, inputs: list[dict], outputs: list[dict]) -> None:
        for picture, output in zip(inputs, outputs, strict=True):
            regions = [
                Region(word.polygon, score=word.score, quad=word.quad)
                for word in to_words(output["instances"])
            ]
            self._found.append(ImageLabels(picture["file_name"], regions))

    def evaluate(self) -> dict[str, dict[str, float]]:
        found = list(chain.from_iterable(comm.gather(self._found)))
        if not comm.is_main_process():
            return {}
        return {"text": score(self._truth(), found, self._shape, self._threshold)}

    def _truth(self) -> list[ImageLabels]:
        if read := self._metadata.get("read_labels"):
            return read()
        return [
            ImageLabels(
                picture["file_name"],
                [
                    Region(np.reshape(word["segmentation"][0], (-1, 2)), None, word.get("iscrowd"))
                    for word in picture["annotations"]
                ],
            )
            for picture in DatasetCatalog.get(self._name)
        ]
