"""Things that look like text and are not. Each is (H, W) ink."""

import cv2
import numpy as np

from .chance import Rng, log_uniform, pick


def barcode(rng: Rng, width: int, height: int) -> np.ndarray:
    bars = rng.random((1, max(2, int(width / rng.uniform(1.2, 3.5))))) < 0.5
    return cv2.resize(bars.astype(np.uint8) * 255, (width, height), interpolation=cv2.INTER_NEAREST)


def matrix_code(rng: Rng, width: int, height: int) -> np.ndarray:
    side, count = min(width, height), rng.integers(12, 30)
    ink = np.zeros((height, width), np.uint8)
    cells = (rng.random((count, count)) < 0.5).astype(np.uint8) * 255
    ink[:side, :side] = cv2.resize(cells, (side, side), interpolation=cv2.INTER_NEAREST)
    return ink


def fence(rng: Rng, width: int, height: int) -> np.ndarray:
    y, x = np.ogrid[:height, :width]
    pitch, filled, slant = log_uniform(rng, 5, 24), rng.uniform(0.15, 0.6), pick(rng, (0, 0, 1))
    posts = ((x + slant * y) % pitch < filled * pitch) | ((x - slant * y) % pitch < filled * pitch)
    rails = (y + rng.integers(height)) % max(height // int(rng.integers(1, 4)), 6) < rng.integers(4)
    return (posts | rails).astype(np.uint8) * 255


def _cells(rng: Rng, width: int, height: int, stagger: float, joint: float) -> np.ndarray:
    y, x = np.ogrid[:height, :width]
    tall = log_uniform(rng, 7, 30)
    wide = tall * (rng.uniform(1.8, 3) if stagger else rng.uniform(0.5, 1.5))
    row, column = y / tall, x / wide + stagger * (y // tall)
    shades = rng.integers(120, 256, (int(row.max()) + 1, int(column.max()) + 1), dtype=np.uint8)
    inside = (row % 1 > joint) & (column % 1 > joint * tall / wide * (1 if stagger else 0.6))
    return shades[row.astype(int), column.astype(int)] * inside


def bricks(rng: Rng, width: int, height: int) -> np.ndarray:
    return _cells(rng, width, height, 0.5, 0.18)


def windows(rng: Rng, width: int, height: int) -> np.ndarray:
    return _cells(rng, width, height, 0.0, rng.uniform(0.25, 0.5))


def icons(rng: Rng, width: int, height: int) -> np.ndarray:
    """A row of stars, blobs and arrows. No rings or bars, which would be letters."""
    ink, side = np.zeros((height, width), np.uint8), min(height, width, 48)
    for left in range(0, width - side + 1, int(side * rng.uniform(1.1, 2)) + 1):
        corners = pick(rng, (3, 4, 6, 10, 10, 16, 24))
        radii = np.where(np.arange(corners) % 2 * (corners > 6), rng.uniform(0.4, 1), 1) * side / 2
        angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + pick(rng, (0, np.pi / 4))
        points = radii[:, None] * np.c_[np.sin(angles), -np.cos(angles)] + side / 2 + (left, 0)
        cv2.fillPoly(ink, [points.astype(np.int32)], (255,), cv2.LINE_AA)
    return ink


def frieze(rng: Rng, width: int, height: int) -> np.ndarray:
    """One blot over and over, as on a cornice or a balustrade. Letters seldom repeat so."""
    corners = rng.random((pick(rng, (3, 3, 4, 5, 7)), 2))
    corners = (corners - corners.min(axis=0)) / np.ptp(corners, axis=0) * 31
    motif: np.ndarray = np.zeros((32, 32), np.uint8)
    cv2.fillPoly(motif, [corners.astype(np.int32)], (255,), cv2.LINE_AA)
    if rng.random() < 0.5:
        motif = cv2.medianBlur(np.maximum(motif, motif[:, ::-1]), 7)
    motif = np.pad(motif, ((0, 0), (0, int(rng.integers(16)))))
    count = max(4, round(width / height * log_uniform(rng, 0.7, 2)))
    return cv2.resize(np.tile(motif, count), (width, height), interpolation=cv2.INTER_AREA)


def device(rng: Rng, width: int, height: int) -> np.ndarray:
    """A crest or a flower: blots, mirrored or repeated around the middle."""
    ink = np.zeros((height, width), np.uint8)
    blots = [rng.uniform(-0.35, 0.35, (int(rng.integers(3, 7)), 2)) for _ in range(3)]
    repeats = pick(rng, (1, 1, 3, 4, 5, 6, 8))
    for turn in np.arange(repeats) * 2 * np.pi / repeats:
        rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        for blot in blots[: 1 if repeats > 1 else None]:
            points = (blot @ rotation + 0.5) * (width, height)
            cv2.fillPoly(ink, [points.astype(np.int32)], (255,), cv2.LINE_AA)
    smooth = cv2.medianBlur(ink, min(width, height) // 24 * 2 + 1)
    return smooth if repeats > 1 else np.maximum(smooth, smooth[:, ::-1])


OUTDOORS = (fence, fence, bricks, windows, icons, barcode, device)
IN_ROWS = (frieze, frieze, frieze, windows, icons, barcode)  # set as a word would be
PRINTED = (barcode, matrix_code, icons)
