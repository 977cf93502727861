"""Which scales of a picture a network sees, and in which tiles."""

import math
from itertools import product
from typing import NamedTuple

# The lite models know words from about 8 pixels thick to about 400 long.
_BASE_PIXELS = 1280 * 736  # a larger picture is reduced to this,
_LEAST_BASE_SCALE = 1 / 3  # but no further than this, or small print would go unnoticed
_SMALLEST_SIDE = 128  # a picture with a shorter long side is enlarged
_SMALL_PIXELS = 960 * 640  # a smaller picture is cheap, and more is found in it if enlarged
_COARSEST_SIDE = 480  # here even a word that fills the frame is short enough
_THINNEST_LEVEL = 16
_COARSER = 3.0

TILE_PIXELS = 1280 * 1152
TILE_OVERLAP = 192
_LONGEST_TILE = 20_000  # OpenCV warps no picture of more than 32,767 pixels a side


class Tile(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def scaled_size(width: int, height: int, scale: float) -> tuple[int, int]:
    return max(1, int(width * scale + 0.5)), max(1, int(height * scale + 0.5))


def base_scale(width: int, height: int) -> float:
    """The scale that brings a picture to a usual size."""
    scale = min(1.0, max(math.sqrt(_BASE_PIXELS / (width * height)), _LEAST_BASE_SCALE))
    return max(scale, _SMALLEST_SIDE / max(width, height))


def first_scale(width: int, height: int, most_enlarged: float) -> float:
    """The scale at which the whole of a picture is searched first."""
    enlarged = min(math.sqrt(_SMALL_PIXELS / (width * height)), most_enlarged)
    return max(base_scale(width, height), enlarged)


def training_scale(width: int, height: int) -> float:
    """Training varies its crops around this. A tiny picture is enlarged, as it is in a search."""
    return max(base_scale(width, height), first_scale(width, height, 3) / 1.5)


def coarser_scales(width: int, height: int, scale: float) -> list[float]:
    """The scales below `scale` that larger and larger words need."""
    scales = []
    while (
        max(width, height) * scale > _COARSEST_SIDE
        and min(width, height) * scale / _COARSER >= _THINNEST_LEVEL
    ):
        scale /= _COARSER
        scales.append(scale)
    return scales


def _spans(length: int, count: int) -> list[tuple[int, int]]:
    step = (length - TILE_OVERLAP) / count
    return [(round(i * step), round((i + 1) * step) + TILE_OVERLAP) for i in range(count)]


def tiles(width: int, height: int) -> list[Tile]:
    """Equal tiles of least total area. What fits in a square of TILE_OVERLAP is whole in one."""
    grids = []
    for columns in range(1, max(2, math.ceil(width / TILE_OVERLAP))):
        across = _spans(width, columns)
        if across[0][1] > _LONGEST_TILE:
            continue
        tallest = min(TILE_PIXELS // across[0][1], _LONGEST_TILE)
        if tallest >= height:
            grids.append((across, _spans(height, 1)))
            break
        if tallest >= 2 * TILE_OVERLAP:
            rows = math.ceil((height - TILE_OVERLAP) / (tallest - TILE_OVERLAP))
            grids.append((across, _spans(height, rows)))
    across, down = min(grids, key=lambda grid: math.prod(len(axis) * axis[0][1] for axis in grid))
    return [Tile(x[0], y[0], x[1], y[1]) for y, x in product(down, across)]
