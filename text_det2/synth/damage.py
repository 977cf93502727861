"""What light, lenses, sensors, copiers and compression do to a picture."""

import cv2
import numpy as np

from .backgrounds import clouds
from .chance import Rng, log_uniform
from .layers import tint


def damage(rng: Rng, image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    if rng.random() < 0.6:  # shade or glare
        weight = (clouds(rng, width, height, 4) ** 2 * rng.uniform(0.1, 0.5)).astype(np.float32)
        image = tint(image, (255 * int(rng.integers(2)),) * 3, weight)
    if rng.random() < 0.6:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 1.1))
    if rng.random() < 0.1:
        streak = np.ones((1, 3) if rng.random() < 0.7 else (3, 1)) / 3
        image = cv2.filter2D(image, -1, streak)
    if rng.random() < 0.5:
        image = noisy(rng, image, rng.uniform(0.02, 0.12))
    if rng.random() < 0.6:
        image = compressed(image, int(rng.integers(25, 90)))
    return image


def noisy(rng: Rng, image: np.ndarray, strength: float, grain: float = 1.0) -> np.ndarray:
    """With noise that spans `strength` of the range, in grains of this many pixels."""
    height, width = image.shape[:2]
    shape = (round(height / grain), round(width / grain), *image.shape[2:])
    noise = cv2.resize(rng.integers(256, size=shape, dtype=np.uint8), (width, height))
    return cv2.addWeighted(image, 1, noise, strength, -128 * strength)


def compressed(image: np.ndarray, quality: int) -> np.ndarray:
    encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    decoded = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    assert decoded is not None
    return decoded


def shrunk(image: np.ndarray, scale: float) -> np.ndarray:
    """At a lower resolution, or as it is for a scale of 1 or more."""
    if scale >= 1:
        return image
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def room_light(rng: Rng, width: int, height: int) -> np.ndarray:
    """(H, W, 3) gains: uneven, tinted light, perhaps with the shadow of a hand or a phone."""
    light = 1 - rng.uniform(0, 0.45) * clouds(rng, width, height, int(rng.integers(2, 5)))
    if rng.random() < 0.45:
        shadow = np.zeros((height, width), np.float32)
        centre = rng.random(2) * (width, height)
        axis = rng.integers(2)
        centre[axis] = (width, height)[axis] * rng.integers(2)  # it reaches in from an edge
        reach = max(width, height)
        for _ in range(rng.integers(1, 5)):
            sides = reach * rng.uniform((0.05, 0.4), (0.45, 1.1))
            middle = centre + rng.normal(0, 0.1 * reach, 2)
            blob = middle.tolist(), sides.tolist(), 180 * rng.random()
            if rng.random() < 0.5:
                cv2.ellipse(shadow, blob, (1,), cv2.FILLED)
            else:
                cv2.fillConvexPoly(shadow, cv2.boxPoints(blob).astype(np.int32), (1,))
        softness = int(log_uniform(rng, 0.005, 0.1) * reach) | 1
        light *= 1 - rng.uniform(0.15, 0.55) * cv2.blur(shadow, (softness, softness))
    warmth, green = rng.normal((0.02, 0), (0.06, 0.015))
    tint = np.array([1 + warmth, 1 + green, 1 - 1.3 * warmth])
    exposure = rng.uniform(0.78, 1.15) / light.max()
    return (light[..., None] * (exposure * tint / tint.max())).astype(np.float32)


def through_camera(rng: Rng, image: np.ndarray, text_height: float) -> np.ndarray:
    """Blur, noise, halos and JPEG, no stronger than print of this height can bear."""
    size = image.shape[1::-1]
    blur = rng.uniform(0.2, 1) * (text_height - 4)  # small print has no detail to spare
    kind = rng.random()
    if kind < 0.35:  # out of focus, perhaps only in part
        blurred = cv2.GaussianBlur(image, (0, 0), 0.3 + 0.085 * max(blur, 0))
        weight = (clouds(rng, size[0], size[1], 2) + rng.random()).clip(0, 1)
        image = cv2.blendLinear(blurred, image, weight, 1 - weight)
    elif kind < 0.55:  # a shaking hand
        radius = int(np.clip(round(0.12 * blur), 1, 5))
        streak = np.zeros((2 * radius + 1,) * 2, np.float32)
        streak[radius] = 1
        turn = cv2.getRotationMatrix2D((radius, radius), 180 * rng.random(), 1)
        kernel = cv2.warpAffine(streak, turn, streak.shape)
        image = cv2.filter2D(image, -1, kernel / kernel.sum())
    elif kind < 0.85:  # a small picture, enlarged at the end
        image = shrunk(image, log_uniform(rng, 9, 18) / text_height)
    if rng.random() < 0.7:
        image = noisy(rng, image, log_uniform(rng, 0.015, 0.1), rng.uniform(1, 2.5))
    if rng.random() < 0.35:
        amount, soft = rng.uniform(0.4, 1.6), cv2.GaussianBlur(image, (0, 0), rng.uniform(1, 2.5))
        image = cv2.addWeighted(image, 1 + amount, soft, -amount, 0)
    if rng.random() < 0.6:
        image = compressed(image, int(rng.integers(30, 90)))
    return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC)


def through_copier(rng: Rng, image: np.ndarray, text_height: float) -> np.ndarray:
    """Black and white at a low resolution, with thickened or broken strokes."""
    size = image.shape[1::-1]
    scale = min(1, rng.uniform(12, 24) / text_height)
    grey = shrunk(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), scale)
    grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.3, 0.05 * max(text_height * scale, 8)))
    # The threshold follows the ink nearby, or faint print would vanish.
    window = np.ones((int(text_height * scale) | 1,) * 2, np.uint8)
    darkest = cv2.erode(grey, window).astype(np.float32)
    contrast = cv2.dilate(grey, window) - darkest
    toner = rng.uniform(0.42, 0.7) + 0.2 * (clouds(rng, grey.shape[1], grey.shape[0], 5) - 0.5)
    toner += rng.uniform(0.05, 0.4) * (rng.random(grey.shape, dtype=np.float32) - 0.5)
    is_white = grey > np.where(contrast > 35, darkest + toner * contrast, 110)
    interpolation = cv2.INTER_NEAREST_EXACT if rng.random() < 0.4 else cv2.INTER_LINEAR
    copy = cv2.resize(is_white * np.uint8(255), size, interpolation=interpolation)
    return cv2.cvtColor(copy, cv2.COLOR_GRAY2RGB)


def speckled(rng: Rng, image: np.ndarray, text_height: float) -> np.ndarray:
    """With a copier's specks of toner, in drifts, and perhaps streaks from its drum."""
    height, width = image.shape[:2]
    image = image.copy()
    count = int(log_uniform(rng, 0.02, 1.5) * width * height / text_height**2)
    specks = rng.integers((width, height), size=(count, 2))
    density = clouds(rng, width, height, 5)[specks[:, 1], specks[:, 0]] ** 2
    for x, y in specks[rng.random(count) < density].tolist():
        side = int(rng.exponential(0.05 * text_height))
        image[y : y + side + 1, x : x + int(rng.integers(1, side + 2))] = 0
    for x in rng.integers(width, size=rng.poisson(0.5)):
        image[rng.random(height) < rng.uniform(0.3, 1), x] = 0
    return image
