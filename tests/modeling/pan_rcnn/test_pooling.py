import torch
from detectron2.layers import ShapeSpec

from text_det2.modeling.pan_rcnn.pooling import SkipPointAlign, SkipROIAlign


def test_point_sampling_is_roi_align_at_a_ratio_of_one():
    torch.manual_seed(0)
    levels = [ShapeSpec(channels=3, stride=stride) for stride in (4, 8, 16)]
    features = [torch.randn(2, 3, 64 // level.stride, 96 // level.stride) for level in levels]
    boxes = torch.tensor([[0, 0, 96, 64], [10.5, 7, 40, 22], [50, 30, 90, 41]])
    inputs = features, torch.tensor([0, 0, 1]), boxes
    stock, ours = SkipROIAlign(levels, 5, 7, 1, ""), SkipPointAlign(levels, 5, size=(7, 7), norm="")
    ours.load_state_dict(stock.state_dict())
    torch.testing.assert_close(ours(*inputs), stock(*inputs), atol=1e-5, rtol=0)
