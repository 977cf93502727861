"""The best that the cascade's decoding can do: each network is replaced by its word targets.

DETECTRON2_DATASETS=... python benchmarks/cascade_ceilings.py [SET...]
"""

import sys
from unittest.mock import patch

import numpy as np
import shapely
from detectron2.data import DatasetCatalog
from detectron2.modeling import build_model

from text_det2 import TextEvaluator, model_zoo
from text_det2.data.dataset_dicts import annotated_region
from text_det2.geometry.finish import finish
from text_det2.geometry.polygons import to_shapes
from text_det2.modeling.cascade.samples import Picture
from text_det2.modeling.cascade.targets import instance_target
from text_det2.modeling.cascade.words import Words
from text_det2.modeling.instances import to_instances

CONFIGS = {"paper": "ICDAR2013/cascade_VGG_16.yaml", "lite": "General/cascade_lite.yaml"}


def decode_perfectly(sampler, words, height, width):
    """The words that come out of a picture in which these are labelled."""
    image = np.zeros((height + -height % 64, width + -width % 64, 3), np.uint8)
    picture = Picture(image, words, np.zeros((0, 4)), (0, 0, 0))
    shapes = to_shapes(words.polygons)
    channels = 2 if sampler.family.blocks.text_height else 1

    def lines(window, _):
        return sampler.painter.lines(words, picture.dont_care, window).as_maps()[:channels]

    def instances(window, crop):
        on_line = window.in_picture(np.argwhere(crop[..., 3])[:, ::-1] + 0.5)
        hits = shapely.contains_xy(shapes[:, None], *on_line.T).sum(axis=1)
        return instance_target(words[hits.argmax()], window).shares[None]

    def one_by_one(network, windows, input_of):
        return ((index, network((window, input_of(index)))) for index, window in enumerate(windows))

    def run(stage, seen):
        if stage == "blocks":
            return [sampler.perfect_maps(picture)[None]]
        return [{"lines": lines, "instances": instances}[stage](*seen)]

    # A network sees a crop's pixels, and an oracle must be told where the crop lies.
    with patch("text_det2.families.cascade.family.in_batches", one_by_one):
        return finish(sampler.family.look(image, run, 0.0).words, width, height)


def main():
    for label, config in CONFIGS.items():
        cfg = model_zoo.get_config(config)
        cfg.merge_from_list(["MODEL.TRUNK.PRETRAINED", False, "MODEL.DEVICE", "cpu"])
        sampler = build_model(cfg).steps.collator.sampler
        for name in sys.argv[1:] or ["icdar2015_test", "total_text_test"]:
            evaluator = TextEvaluator(name)
            for record in DatasetCatalog.get(name):
                counted = [word for word in record["annotations"] if not word["iscrowd"]]
                polygons = [annotated_region(word).polygon for word in counted]
                words = Words(polygons, [word.get("text") for word in counted])
                size = (record["height"], record["width"])
                found = to_instances(decode_perfectly(sampler, words, *size), size, "cpu")
                evaluator.process([record], [{"instances": found}])
            scores = "precision {precision:.1f}, recall {recall:.1f}, F {hmean:.1f}"
            print(f"{label}, {name}:", scores.format(**evaluator.evaluate()["text"]))


if __name__ == "__main__":
    main()
