"""Every sign of text in a picture, for a job in which a miss costs more than a false alarm."""

from math import sqrt

import numpy as np

from ..families import Look
from ..families.backend import Backend
from ..search.pyramid import first_scale, padded_tiles, resize
from ..search.sizing import scaled_size

_CLOSE_PIXELS, _MOST_ENLARGED = 4_200_000, 2.0


def sweep(backend: Backend, picture: np.ndarray, threshold: float) -> Look:
    """All of an RGB picture, at the usual scale and close up. Nothing is merged or dropped."""
    (height, width), settings = picture.shape[:2], backend.settings
    scales = [first_scale(backend, width, height, None)]
    close = float(np.clip(sqrt(_CLOSE_PIXELS / (width * height)), 1, _MOST_ENLARGED))
    if settings.sizing == "pyramid" and close > 1.2 * scales[0]:  # others have no tiles
        scales.append(close)
    words, traces = [], [np.empty((0, 4, 2))]
    for scale in scales:
        image = resize(picture, *scaled_size(width, height, scale))
        back = np.divide((width, height), image.shape[1::-1])
        for tile, part in padded_tiles(image, settings):
            look = backend(part, threshold)
            corner = np.array(tile[:2]) * back
            words += [word.moved(back, corner) for word in look.words]
            traces += [] if look.traces is None else [look.traces * back + corner]
    return Look(words, np.concatenate(traces))
