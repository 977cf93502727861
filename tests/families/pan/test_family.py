import numpy as np
import pytest

from text_det2.families.pan.family import PanFamily, ProposalLimit
from text_det2.geometry.quads import box_corners


def test_the_proposal_limit_grows_with_the_area():
    limit = ProposalLimit(300, 5000)
    assert (limit(100, 100), limit(1000, 2000)) == (300, 10_000)


def test_every_proposal_keeps_its_logit_through_the_batches(quad_decoder):
    boxes = np.array([[0.0, 20 * row, 80, 20 * row + 16] for row in range(150)])
    logits = np.linspace(0.9, 0.6, len(boxes))
    family = PanFamily(quad_decoder(), ProposalLimit(0, 0), [], False, False, False)
    words = family.decode([boxes, logits], lambda _, b, scores: (box_corners(b), scores), 0.5).words
    assert np.array([word.box for word in words]) == pytest.approx(boxes)
    assert [word.score for word in words] == pytest.approx(logits)
