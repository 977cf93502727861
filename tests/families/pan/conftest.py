from functools import partial

import pytest

from text_det2.families.pan.decoder import QuadDecoder


@pytest.fixture(scope="session")
def quad_decoder():
    """Makes a decoder in which each addition to the paper's is off, unless it is named."""
    masks = {"mask_frame": "box", "mask_margin": 0, "mask_min_thickness": 0, "straight_fill": 0}
    refiner = {"refined_scores": (0, 1), "refiner_nms_threshold": 0.6, "refiner_weight": 0.5}
    text_map = {"text_weight": 0, "page_power": 1, "page_margin": 0, "rescued_fit": 0}
    return partial(QuadDecoder, 0.3, refiner_passes=1, **masks, **refiner, **text_map)
