"""The best that each representation can do: ground truth made into targets, then decoded.

DETECTRON2_DATASETS=... python benchmarks/ceilings.py
"""

import numpy as np
import shapely
import torch
from detectron2.data import DatasetCatalog
from detectron2.modeling import build_model
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.structures import Boxes, Instances, pairwise_iou

from text_det2 import TextEvaluator, model_zoo
from text_det2.data.dataset_dicts import annotated_region
from text_det2.geometry.finish import finish
from text_det2.geometry.polygons import bounding_box, to_shapes
from text_det2.geometry.quads import box_corners, quad_of
from text_det2.modeling.instances import to_instances
from text_det2.modeling.pan_rcnn.batches import Truth
from text_det2.modeling.pan_rcnn.mask_head import mask_targets

# Each config with the size of its masks.
MODELS = {
    "paper": ("ICDAR2015/pan_rcnn_R_50.yaml", (14, 14)),
    "lite": ("General/pan_rcnn_lite.yaml", (16, 32)),
}
SIDE = 640


def decode_perfectly(decoder, polygons, mask_size):
    quads = np.array([quad_of(polygon) for polygon in polygons]).reshape(-1, 4, 2)
    known = decoder.frames(quads)

    def masks(frames):
        words = [np.abs(known - frame).sum(axis=(1, 2)).argmin() for frame in frames]
        return [
            mask_targets(
                *(torch.tensor(x[None]).float() for x in (polygons[word], frame)), mask_size
            )[0].numpy()
            for word, frame in zip(words, frames, strict=True)
        ]

    return decoder(quads, np.ones(len(quads)), 0.5, masks).words


def dataset_ceiling(decoder, mask_size, name, shape):
    evaluator = TextEvaluator(name, shape=shape)
    for record in DatasetCatalog.get(name):
        polygons = [annotated_region(a).polygon for a in record["annotations"] if not a["iscrowd"]]
        size = (record["height"], record["width"])
        words = finish(decode_perfectly(decoder, polygons, mask_size), *size[::-1])
        evaluator.process([record], [{"instances": to_instances(words, size, "cpu")}])
    return evaluator.evaluate()["text"]["hmean"]


def paragraph(length, height, degrees, lines, rng):
    """Quads of close lines around the middle of the picture."""
    tops = (np.arange(lines) - lines / 2) * 1.4 * height
    boxes = np.array([[-length / 2, top, length / 2, top + height] for top in tops])
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return box_corners(boxes) @ np.array([[cos, sin], [-sin, cos]]) + SIDE / 2 + rng.random(2) * 16


def proposal_recall(model, quads):
    """The share of words that keep their own box when each anchor predicts just its target."""
    rpn = model.proposal_generator
    features = {
        name: torch.zeros(1, 1, SIDE // level.stride, SIDE // level.stride)
        for name, level in rpn.levels.items()
    }
    truth = Instances((SIDE, SIDE), gt_boxes=Boxes(torch.tensor(bounding_box(quads))))
    targets = rpn.targets(features, Truth.of([truth]))
    logits = torch.where(targets.labels == 1, 1 + torch.rand(targets.labels.shape), -20.0)
    coder, wanted = Box2BoxTransform((1, 1, 1, 1)), targets.boxes[targets.words[0]]
    deltas = coder.get_deltas(targets.anchors, wanted)[None]
    deltas[targets.labels != 1] = 0
    levels = (part.split(targets.level_sizes, dim=1) for part in (logits, deltas))
    boxes, _ = rpn.propose(features, list(zip(*levels, strict=True)), 0, (SIDE, SIDE), 50)
    return (pairwise_iou(truth.gt_boxes, Boxes(boxes)).amax(dim=1) > 0.99).float().mean().item()


def mask_iou(decoder, mask_size, quad):
    (word,) = decode_perfectly(decoder, [quad], mask_size)
    found, wanted = to_shapes([word.polygon, quad])
    return shapely.intersection(found, wanted).area / shapely.union(found, wanted).area


def main():
    torch.manual_seed(0)
    # Name, length, height, lines. The last two fill the frame of the coarsest level.
    cases = [(f"{ratio}:1", ratio * 10, 10, 5) for ratio in (10, 20, 40)]
    cases += [("frame, 3:1", 450, 150, 1), ("frame, 1:1", 320, 320, 1)]
    for label, (config, mask_size) in MODELS.items():
        cfg = model_zoo.get_config(config)
        cfg.merge_from_list(["MODEL.TRUNK.PRETRAINED", False, "MODEL.DEVICE", "cpu"])
        model = build_model(cfg).eval()
        decoder = model.roi_heads.decoder
        for name, shape in [("icdar2015_val", "quad"), ("total_text_val", "polygon")]:
            score = dataset_ceiling(decoder, mask_size, name, shape)
            print(f"{label}: F {score:.1f} on {name}, by {shape}")
        print(f"{label}: proposal recall / mask IoU at 0°, 30° and 45°")
        for case, length, height, lines in cases:
            cells = []
            for degrees in (0, 30, 45):
                rng = np.random.default_rng(0)
                trials = [paragraph(length, height, degrees, lines, rng) for _ in range(8)]
                recall = np.mean([proposal_recall(model, quads) for quads in trials])
                cells.append(f"{recall:.2f} / {mask_iou(decoder, mask_size, trials[0][0]):.2f}")
            print(f"  {case:11}", *cells, sep="   ")


if __name__ == "__main__":
    main()
