"""Stores what the text_det2 on the path writes, for every later release to open.

    PYTHONPATH=RELEASE python tests/stored/make.py tests/stored/VERSION

A tiny model of each family learns two drawn signs by heart. Its run folder is kept without its
logs, which name the machine, along with its export and what `detect` finds with that. All of it
goes into VERSION.tar.xz, which is never changed afterwards.
"""

import runpy
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from detectron2.data import DatasetCatalog, MetadataCatalog
from PIL import Image, ImageDraw, ImageFont

import text_det2
from text_det2.cli import app

RELEASE = Path(text_det2.__file__).parents[1]
SIGNS = {
    "open": [("OPEN", 12, 10, 30), ("daily", 62, 70, 26)],
    "exit": [("Exit", 80, 16, 32), ("HOTEL", 24, 78, 26)],
}
COMMON = """
    MODEL.DEVICE cpu MODEL.TRUNK.NAME test_efficientnet MODEL.TRUNK.PRETRAINED False SEED 1
    INPUT.AUGMENT.CROP_SIZE [128,192] INPUT.AUGMENT.SCALE_RANGE [1.3,1.7] INPUT.AUGMENT.COLOUR 0
    INPUT.AUGMENT.ROTATIONS [] INPUT.AUGMENT.SHEAR 0 SOLVER.IMS_PER_BATCH 4 SOLVER.BASE_LR 0.015
    SOLVER.WARMUP_ITERS 5 SOLVER.CHECKPOINT_PERIOD 1000
"""
# One run has a best checkpoint, and the other only its last.
RUNS = {
    "pan": f"""pan_rcnn_lite.yaml --val ../labels ../images {COMMON} SOLVER.MAX_ITER 150
        MODEL.PAN.CHANNELS 8 MODEL.QUAD_HEAD.CONV_DIM 8 MODEL.QUAD_HEAD.FC_DIM 16
        MODEL.QUAD_REFINER.CONV_DIM 4 MODEL.QUAD_REFINER.FC_DIM 16 MODEL.TEXT_MASK_HEAD.CONV_DIM 4
        MODEL.QUAD_REFINER.SCORE_RANGE [0.25,1.0]""",
    "cascade": f"""cascade_lite.yaml {COMMON} SOLVER.MAX_ITER 240
        MODEL.CASCADE.BLOCK_WIDTHS [8,8,8] MODEL.CASCADE.LINE_WIDTHS [8,8,8]
        MODEL.CASCADE.CROPS_PER_IMAGE 2 MODEL.CASCADE.MINED_SHARE 0 MODEL.BACKBONE.FREEZE_AT 4
        MODEL.CASCADE.PHASES [[1,['blocks','lines','instances'],1]]""",
}


def draw_signs():
    for folder in ("images", "labels"):
        Path(folder).mkdir()
    for name, words in SIGNS.items():
        image, lines = Image.new("RGB", (192, 128), "white"), ""
        pen = ImageDraw.Draw(image)
        for text, x, y, size in words:
            font = ImageFont.load_default(size)
            pen.text((x, y), text, (20, 20, 20), font)
            left, top, right, bottom = pen.textbbox((x, y), text, font)
            lines += f"{left},{top},{right},{top},{right},{bottom},{left},{bottom},{text}\n"
        image.save(f"images/{name}.png")
        Path(f"labels/{name}.txt").write_text(lines)


def store(options):
    config, *options = options.split()
    for name in [name for name in DatasetCatalog if name.startswith("user_")]:
        DatasetCatalog.remove(name)
        MetadataCatalog.remove(name)
    sys.argv[1:] = ["--config-file", str(RELEASE / "configs/General" / config)]
    sys.argv += ["--train", "../labels", "../images", *options, "OUTPUT_DIR", "run"]
    runpy.run_path(str(RELEASE / "train_net.py"), run_name="__main__")
    for log in (*Path("run").glob("log.txt"), *Path("run").glob("events.*")):
        log.unlink()
    for command in (
        "export --model run --output export",
        "detect ../images --model export --output found --format coco",
    ):
        assert not app(command.split(), standalone_mode=False)


if __name__ == "__main__":
    archive = Path(sys.argv[1]).absolute()
    with TemporaryDirectory() as root, chdir(root):
        draw_signs()
        for family, options in RUNS.items():
            Path(family).mkdir()
            with chdir(family):
                store(options)
        shutil.make_archive(str(archive), "xztar")
