import torch
from detectron2.modeling import build_model
from detectron2.structures import ImageList


def test_a_training_batch_gets_the_proposals_that_each_picture_gets_alone(config, truth):
    torch.manual_seed(0)
    model = build_model(config())
    rpn, sizes = model.proposal_generator, [(64, 96), (50, 70), (64, 96)]
    rpn.min_score, images = 0, ImageList(torch.randn(3, 3, 64, 96), sizes)
    features = model.backbone(images.tensor)
    for rpn.train_limit in (5, 400):  # fewer than survive, and more
        proposals, _ = rpn(images, features, truth([], [], []))
        outputs = rpn.run_levels(features)
        for index, found in enumerate(proposals):
            boxes, _ = rpn.propose(features, outputs, index, sizes[index], rpn.train_limit)
            torch.testing.assert_close(found.proposal_boxes.tensor, boxes)
            assert not proposals.boxes[index, len(boxes) :].any()
        assert index == 2
