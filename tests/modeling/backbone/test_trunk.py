import pytest

from text_det2 import InputError
from text_det2.modeling.backbone.trunk import TimmTrunk


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("swin_tiny_patch4_window7_224", "set size"),
        ("mambaout_femto", "gives maps of"),
        ("vit_tiny_patch16_224", "needs 4, 8 and 16"),
    ],
)
def test_a_timm_model_that_cannot_serve_is_named(name, cause):
    with pytest.raises(InputError, match=cause) as raised:
        TimmTrunk(name)
    assert name in str(raised.value)


def test_the_check_leaves_a_trunk_ready_to_train():
    trunk = TimmTrunk("resnet10t")
    assert all(module.training for module in trunk.modules())
    assert trunk.net.bn1.num_batches_tracked == 0
