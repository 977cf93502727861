import pytest
import torch

from text_det2.engine.optimizer import orthogonalised


@pytest.mark.parametrize("shape", [(16, 80), (80, 16)])
def test_muons_updates_have_singular_values_near_one(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 50
    assert torch.linalg.svdvals(orthogonalised(matrix)).tolist() == pytest.approx(
        [1] * 16, abs=0.35
    )
