"""Whole pictures: a scene or a document, then damage."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..formats.records import Region
from .backgrounds import Photograph, background
from .chance import Rng
from .damage import damage
from .documents import choose_layout, draw_document
from .fonts import SYSTEM_FOLDERS, Fonts
from .layers import in_frame, project, random_placement, warp_layer
from .scenes import draw_scene

WIDTH, HEIGHT = 640, 480
DOCUMENT_SHARE = 0.5


class Generator:
    """Draws labelled pictures. The same seed, fonts and photographs give the same picture."""

    def __init__(
        self,
        photographs: Sequence[Photograph] = (),
        *,
        font_folders: Sequence[str | Path] = SYSTEM_FOLDERS,
        document_share: float = DOCUMENT_SHARE,
        long_line_share: float = 0.25,
    ) -> None:
        self.photographs = photographs
        self.fonts = Fonts(font_folders)
        self.document_share = document_share
        self.long_line_share = long_line_share

    def __call__(self, rng: Rng) -> tuple[np.ndarray, list[Region]]:
        """(H, W, 3) RGB bytes, and the words in them."""
        long_lines = rng.random() < self.long_line_share
        if rng.random() >= self.document_share:
            image = background(rng, WIDTH, HEIGHT, self.photographs)
            words = draw_scene(rng, image, self.fonts, long_lines)
        else:
            layout = choose_layout(rng, self.fonts, long_lines)
            image, words = draw_document(rng, WIDTH, HEIGHT, self.fonts, long_lines, layout)
            if layout.on_screen and rng.random() < 0.85:
                return image, words
            if rng.random() < 0.35:
                image, words = self._skewed(rng, image, words)
            if rng.random() < 0.4:  # as on a screen, or from a good scanner
                return image, words
        return damage(rng, image), words

    def _skewed(
        self, rng: Rng, page: np.ndarray, words: list[Region]
    ) -> tuple[np.ndarray, list[Region]]:
        """The page lying askew."""
        size = (WIDTH, HEIGHT)
        matrix = random_placement(
            rng, page.shape, rng.uniform(0.9, 1.2), rng.uniform(-0.9, 0.9), np.divide(size, 2)
        )
        covered = warp_layer(np.full_like(page[..., 0], 255), matrix, size) == 255
        ground = background(rng, *size, self.photographs)
        image = cv2.copyTo(warp_layer(page, matrix, size), covered.view(np.uint8), ground)
        moved = [Region(project(word.polygon, matrix), word.text) for word in words]
        return image, in_frame(moved, *size)
