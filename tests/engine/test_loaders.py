import pytest
from detectron2.data import DatasetCatalog
from detectron2.utils.events import EventStorage

from text_det2 import InputError, model_zoo
from text_det2.data.dataset_dicts import to_dicts
from text_det2.engine.loaders import build_train_loader
from text_det2.formats import read_labels

SETS = ("scenes", "lines", "transcribed")


@pytest.fixture
def cfg(own_data):
    """The paper's cascade, with three sets that each hold one picture."""
    records = to_dicts(read_labels(*own_data))
    records[2]["annotations"][0]["text"] = "fresh"
    for name, record in zip(SETS, records, strict=False):
        DatasetCatalog.register(name, [record].copy)
    cfg = model_zoo.get_config("ICDAR2015/cascade_VGG_16.yaml")
    sets = cfg.DATASETS
    sets.TRAIN, sets.TRAIN_LINES, sets.TRAIN_ENGLISH = ((name,) for name in SETS)
    sets.TRAIN_SHARES, cfg.DATALOADER.NUM_WORKERS = [], 0
    cfg.SOLVER.MAX_ITER, cfg.SOLVER.IMS_PER_BATCH = 20, 1
    yield cfg
    for name in SETS:
        DatasetCatalog.remove(name)


def test_each_network_trains_on_its_own_sets(cfg):
    cfg.INPUT.AUGMENT.PICTURE_USES = 4
    batches, pictures = iter(build_train_loader(cfg)), ""
    for step in range(20):
        with EventStorage(step):
            pictures += next(batches).file_names[0].removesuffix(".png")[-1]
    assert pictures == 8 * "0" + 11 * "1" + "2"


def test_the_classifier_refuses_sets_without_transcriptions(cfg):
    cfg.DATASETS.TRAIN_ENGLISH = ("lines",)
    with pytest.raises(InputError, match="needs transcriptions, and lines has none"):
        build_train_loader(cfg)
