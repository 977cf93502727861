"""The crops on which an export's eight-bit ranges are measured."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..pictures.images import read_image
from ..pictures.names import list_pictures
from ..search.pyramid import resize
from ..search.sizing import base_scale, scaled_size

_COUNT, _HEIGHT, _WIDTH = 48, 256, 384


def calibration_crops(folders: Sequence[Path]) -> np.ndarray:
    """(48, 256, 384, 3) RGB bytes at the scale of a search, equally many from each folder."""
    rng, crops = np.random.default_rng(0), []
    paths = [[folder / name for name in list_pictures(folder)] for folder in folders]
    for number in range(_COUNT):
        if not (choice := paths[number % len(folders)]):
            raise InputError(f"{folders[number % len(folders)]}: no pictures to calibrate on")
        image = read_image(choice[rng.integers(len(choice))])
        height, width = image.shape[:2]
        image = resize(image, *scaled_size(width, height, base_scale(width, height)))
        image = np.tile(image, (-(-_HEIGHT // len(image)), -(-_WIDTH // image.shape[1]), 1))
        top, left = rng.integers(np.subtract(image.shape[:2], (_HEIGHT - 1, _WIDTH - 1)))
        crops.append(image[top : top + _HEIGHT, left : left + _WIDTH])
    return np.stack(crops)
