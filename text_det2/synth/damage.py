"""What light, lenses, sensors and compression do to a picture."""

import cv2
import numpy as np

from .backgrounds import clouds
from .chance import Rng


def damage(rng: Rng, image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    if rng.random() < 0.6:  # shade or glare
        weight = (clouds(rng, width, height, 4) ** 2 * rng.uniform(0.1, 0.5)).astype(np.float32)
        light = np.full_like(image, 255 * rng.integers(2))
        image = cv2.blendLinear(light, image, weight, 1 - weight)
    if rng.random() < 0.6:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 1.1))
    if rng.random() < 0.1:
        streak = np.ones((1, 3) if rng.random() < 0.7 else (3, 1)) / 3
        image = cv2.filter2D(image, -1, streak)
    if rng.random() < 0.5:
        noise, strength = (
            rng.integers(256, size=image.shape, dtype=np.uint8),
            rng.uniform(0.02, 0.12),
        )
        image = cv2.addWeighted(image, 1, noise, strength, -128 * strength)
    if rng.random() < 0.6:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))]
        decoded = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR)
        assert decoded is not None
        image = decoded
    return image
