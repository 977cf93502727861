import numpy as np
import pytest

from text_det2.formats import ImageLabels, Region
from text_det2.geometry.quads import box_corners
from text_det2.metrics import evaluate


def _outline(shape):
    shape = np.array(shape, float)
    return box_corners(shape) if shape.ndim == 1 else shape


@pytest.fixture(scope="session")
def judge():
    """Scores one picture. A shape is a box (left, top, right, bottom) or a list of points."""

    def judge_picture(protocol, truth, found, ignored=(), scores=None, **options):
        regions = [Region(_outline(shape), "word") for shape in truth]
        regions += [Region(_outline(shape), ignore=True) for shape in ignored]
        detections = [
            Region(_outline(shape), "word", score=score)
            for shape, score in zip(found, scores or [None] * len(found), strict=True)
        ]
        pictures = [ImageLabels("a", regions)], [ImageLabels("a", detections)]
        return evaluate(*pictures, protocol, **options)

    return judge_picture


@pytest.fixture(scope="session")
def credit(judge):
    """Precision and recall from 0 to 1."""

    def figures(*arguments, **options):
        evaluation = judge(*arguments, **options)
        return pytest.approx((evaluation.precision / 100, evaluation.recall / 100))

    return figures
