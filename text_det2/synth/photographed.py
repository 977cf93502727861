"""A flat page as a phone or a copier would show it, with its labels carried along."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from ..formats.records import Region
from ..geometry.polygons import bounding_box, unrepaired_shapes
from .backgrounds import Photograph, background, clouds
from .chance import Rng, log_uniform, pick
from .damage import room_light, shrunk, speckled, through_camera, through_copier
from .layers import in_frame, project, shift, tint

MAX_PIXELS = 1_000_000
_COARSE = 4  # relief and light are worked out at one in this many pixels
_LEAST_HEIGHT = 5  # of a legible word; one without tall letters is well under its line's height
_LEAST_CONTRAST = 3.5  # of a legible word, as the standard deviation of its grey levels


class _View(NamedTuple):
    """A point `p` of the page is seen at `q`, where `q + bend[q] = matrix @ p`."""

    matrix: np.ndarray  # (3, 3)
    bend: np.ndarray  # (H, W, 2)

    def warp(self, layer: np.ndarray, outside: int) -> np.ndarray:
        height, width = self.bend.shape[:2]
        flat = self.bend.copy()
        flat[..., 0] += np.arange(width, dtype=np.float32) + 0.5
        flat[..., 1] += np.arange(height, dtype=np.float32)[:, None] + 0.5
        to_pixels = shift(-0.5, -0.5) @ np.linalg.inv(self.matrix)
        sources = cv2.perspectiveTransform(flat, to_pixels)
        return cv2.remap(layer, sources, None, cv2.INTER_LINEAR, borderValue=(outside,) * 3)  # type: ignore[call-overload]

    def carry(self, points: np.ndarray) -> np.ndarray:
        seen = flat = project(points, self.matrix)
        last = np.subtract(self.bend.shape[1::-1], 1)
        for _ in range(10):  # converges, as the bend's slope is well under 1
            x, y = seen.clip(0, last).astype(int).T
            seen = flat - self.bend[y, x]
        return seen


def photographed(
    rng: Rng,
    page: np.ndarray,
    regions: Sequence[Region],
    photographs: Sequence[Photograph] = (),
    *,
    whole: bool = False,
    copier_share: float = 0.2,
) -> tuple[np.ndarray, list[Region]]:
    """A photograph, or by chance a photocopy, of a page or of a part of it.

    Args:
        page: (H, W, 3) RGB bytes.
        regions: the page's labels.
        photographs: what the page may lie on, beside drawn surfaces.
        whole: show as much of the page as `MAX_PIXELS` holds with its print legible.
        copier_share: the chance of a fax or photocopy.

    Returns:
        (H, W, 3) RGB bytes of at most `MAX_PIXELS`, and the regions in sight. Those that the frame
        cuts, or that came out too small or too faint to read, are don't-care.
    """
    is_copy = rng.random() < copier_share
    words = [region for region in regions if not region.ignore]
    heights = [_text_height(word) for word in words] or [16]
    height = max(float(np.percentile(heights, 30)), 1)  # the smaller print must stay legible
    least = 12 if is_copy else 9.5
    scale = log_uniform(rng, least, 26 if is_copy else 44) / height
    if whole:
        fitting = np.sqrt(MAX_PIXELS / (page.shape[0] * page.shape[1])) / 1.15
        scale = max(min(1.5 * scale, fitting), least / height)
    text_height = height * scale
    size, matrix = _framing(rng, page.shape, words, scale, whole, is_copy)
    bend, shading = _relief(rng, size, text_height, 0.15 if is_copy else 1)

    small = shrunk(page, 1.25 * scale)  # or warping would skip thin strokes
    enlarge = np.diag([*np.divide(page.shape[1::-1], small.shape[1::-1]), 1])
    view = _View(matrix @ enlarge, bend)
    if is_copy:
        image = through_copier(rng, view.warp(small, 255), text_height)
    else:
        image = _on_background(rng, _worn(rng, small), view, photographs)
        light = room_light(rng, *shading.shape[::-1]) * shading[..., None]
        image = cv2.multiply(image, cv2.resize(light, size), dtype=cv2.CV_8U)
    seen = _in_sight(_carried(regions, _View(matrix, bend), height, scale), image)
    return (speckled if is_copy else through_camera)(rng, image, text_height), seen


def _text_height(region: Region) -> float:
    sides = cv2.minAreaRect(region.polygon.astype(np.float32))[1]
    return max(sides) if region.text and len(region.text) < 3 else min(sides)


def _framing(
    rng: Rng, shape: tuple[int, ...], words: list[Region], scale: float, whole: bool, is_flat: bool
) -> tuple[tuple[int, int], np.ndarray]:
    """The picture's width and height, and the (3, 3) map from the page to it."""
    paper = np.array(shape[1::-1]) * scale
    frame = paper + paper.min() * (0.04 if is_flat else rng.uniform(0.1, 0.45, 2))
    pixels = MAX_PIXELS * (1 if whole else rng.uniform(0.45, 0.8))
    if frame.prod() > pixels:  # give up a receipt's length before its width
        frame[0] = min(frame[0], max(np.sqrt(pixels * rng.uniform(0.7, 1.5)), pixels / frame[1]))
        frame[1] = min(frame[1], pixels / frame[0])
    frame = np.maximum(frame // _COARSE, 2) * _COARSE

    target = pick(rng, words).polygon.mean(axis=0) * scale if words else paper / 2
    slack = np.maximum((paper - frame) / 2 + 0.08 * frame, 0)
    centre = paper / 2 + (target - paper / 2).clip(-slack, slack)
    angle = rng.normal(0, 0.015 if is_flat else 0.04 if whole or rng.random() < 0.7 else 0.15)
    tilt = rng.normal(0, 0 if is_flat else (0.1, 0.16), 2).clip(-0.3, 0.3)
    # Over the whole page, or its far end could cross the horizon.
    tilt /= np.maximum(frame.max(), paper.max() / 1.5)
    cos, sin = np.cos(angle), np.sin(angle)
    camera = np.array([[cos, -sin, 0], [sin, cos, 0], [*tilt, 1]])
    matrix = shift(*frame / 2) @ camera @ shift(*-centre) @ np.diag([scale, scale, 1])
    return (int(frame[0]), int(frame[1])), matrix


def _relief(
    rng: Rng, size: tuple[int, int], text_height: float, strength: float
) -> tuple[np.ndarray, np.ndarray]:
    """How curls, creases and crumples shift each pixel, (H, W, 2), and a coarse map of shading."""
    width, height = size[0] // _COARSE, size[1] // _COARSE
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]

    def distance_from_line(angle: float) -> np.ndarray:
        left, top = (rng.random(2) * (width, height)).tolist()
        return (x - left) * float(np.cos(angle)) + (y - top) * float(np.sin(angle))

    def fold(angle: float, reach: float, slope: float) -> np.ndarray:
        return reach * slope * np.exp(-abs(distance_from_line(angle)) / reach)

    elevation = np.zeros((height, width), np.float32)
    if rng.random() < 0.6:  # curl
        radius = max(width, height) * rng.uniform(0.15, 0.5)
        across = distance_from_line(rng.normal(0, 0.4))
        elevation += radius * rng.uniform(-0.45, 0.45) * np.cos(across / radius)
    for _ in range(rng.poisson(1.0)):  # creases, mostly along the page's sides
        angle = rng.normal(pick(rng, (0, np.pi / 2, np.pi / 2)), 0.15)
        elevation += fold(angle, rng.uniform(8, 50), rng.uniform(-0.35, 0.35))
    if rng.random() < 0.35:  # crumples: short folds in all directions
        steepness = rng.uniform(0.08, 0.3)
        for _ in range(rng.integers(8, 24)):
            reach = log_uniform(rng, 0.7, 4) * text_height / _COARSE
            ridge = fold(np.pi * rng.random(), reach, rng.normal(0, steepness))
            elevation += ridge * (2 * clouds(rng, width, height, 5) - 0.6).clip(0, 1)
    down, across = np.gradient(elevation)
    flatten = strength * 0.6 / max(float(np.hypot(down, across).max()), 0.6)
    lamp = rng.uniform(0, 2 * np.pi)
    facing = flatten * (across * float(np.cos(lamp)) + down * float(np.sin(lamp)))
    shading = (1 + rng.uniform(0.3, 0.8) * facing).clip(0.65, 1.12)
    parallax = flatten * _COARSE * rng.uniform((-0.25, -0.55), (0.25, 0.55))
    bend = (elevation - elevation.mean())[..., None] * parallax.astype(np.float32)
    return cv2.resize(bend, size), shading


def _worn(rng: Rng, page: np.ndarray) -> np.ndarray:
    """The page with its print perhaps faded, and print on its back perhaps showing through."""
    height, width = page.shape[:2]
    ink, paper = np.percentile(page[::3, ::3, 1], (1, 80)).tolist()
    contrast = max(paper - ink, 1)
    if rng.random() < 0.35 and contrast > 100:
        most = rng.uniform(0.4, 1) * (1 - 80 / contrast)
        weight = (0.4 + 0.6 * clouds(rng, width, height, int(rng.integers(3, 12)))) * most
        # A thermal head's weak dots leave pale stripes down the page.
        weight += (rng.random(width) < rng.uniform(0, 0.1)) * np.float32(0.5 * (1 - most))
        page = tint(page, (int(paper),) * 3, weight)
        contrast *= 1 - most
    if rng.random() < 0.2:
        back = cv2.blur(np.roll(cv2.flip(page, 1), rng.integers(height), axis=0), (5, 5))
        strength = rng.uniform(0.05, 0.16) * contrast / max(paper - ink, 1)
        page = cv2.addWeighted(page, 1, back, strength, -strength * paper)
    return page


def _on_background(
    rng: Rng, page: np.ndarray, view: _View, photographs: Sequence[Photograph]
) -> np.ndarray:
    layer = view.warp(cv2.cvtColor(page, cv2.COLOR_RGB2RGBA), 0)
    image, cover = cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), cv2.extractChannel(layer, 3)
    if cover.min() == 255:
        return image
    ground = background(rng, image.shape[1], image.shape[0], photographs)
    bare = cv2.cvtColor(255 - cover, cv2.COLOR_GRAY2RGB)
    return cv2.add(image, cv2.multiply(ground, bare, scale=1 / 255))


def _carried(regions: Sequence[Region], view: _View, height: float, scale: float) -> list[Region]:
    """The regions in the picture. One that is visibly bent gets more points."""
    shapes = unrepaired_shapes([region.polygon for region in regions])
    straight = shapely.transform(shapes, view.carry)
    bent = shapely.transform(shapely.segmentize(shapes, 2.5 * height), view.carry)
    is_bent = shapely.hausdorff_distance(straight, bent) > max(0.5, 0.04 * height * scale)
    return [
        Region(shapely.get_coordinates(shape)[:-1], region.text, region.ignore)
        for region, shape in zip(regions, np.where(is_bent, bent, straight), strict=True)
        if not shape.is_empty
    ]


def _in_sight(regions: list[Region], image: np.ndarray) -> list[Region]:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    seen = in_frame(regions, *grey.shape[::-1])
    for word in (region for region in seen if not region.ignore):
        left, top, right, bottom = map(int, bounding_box(word.polygon))
        patch = grey[max(top - 1, 0) : bottom + 2, max(left - 1, 0) : right + 2]
        is_faint = cv2.meanStdDev(patch)[1].item() < _LEAST_CONTRAST
        word.ignore = is_faint or _text_height(word) < _LEAST_HEIGHT
    return seen
