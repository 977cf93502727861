"""What the examples share: the data and the run, as `lazyconfig_train_net.py` takes them."""

from detectron2 import data
from detectron2.config import LazyCall as L
from detectron2.data import transforms as T
from omegaconf import OmegaConf

from text_det2 import TextEvaluator, TextMapper

pixels = {
    "pixel_mean": [123.675, 116.28, 103.53],
    "pixel_std": [58.395, 57.12, 57.375],
    "input_format": "RGB",
}

dataloader = OmegaConf.create()
dataloader.train = L(data.build_detection_train_loader)(
    dataset=L(data.get_detection_dataset_dicts)(names="icdar2015_train", filter_empty=False),
    mapper=L(TextMapper)(augmentations="???"),
    total_batch_size="???",
    num_workers=4,
)
dataloader.test = L(data.build_detection_test_loader)(
    dataset=L(data.get_detection_dataset_dicts)(names="icdar2015_test", filter_empty=False),
    mapper=L(data.DatasetMapper)(
        is_train=False,
        augmentations=[L(T.ResizeShortestEdge)(short_edge_length="???", max_size=4096)],
        image_format="RGB",
    ),
    num_workers=4,
)
dataloader.evaluator = L(TextEvaluator)(dataset_name="${..test.dataset.names}", shape="quad")

train = {
    "output_dir": "???",
    "max_iter": "???",
    "init_checkpoint": "",
    "amp": {"enabled": False},
    "ddp": {"broadcast_buffers": False, "find_unused_parameters": False},
    "checkpointer": {"period": 5000},
    "eval_period": 0,
    "log_period": 20,
    "device": "cuda",
}
