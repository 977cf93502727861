"""What the direction classifier sees of a word: a small grey strip along its middle."""

import cv2
import numpy as np

from ..geometry.centre_lines import bent_centre_line, path_length, resample
from ..geometry.quads import axes

HEIGHT, WIDTH = 24, 96
_MARGIN = 1.15
_LONGEST = 5.0  # in heights: the middle of a longer word is squeezed into the strip
_LONGEST_BENT = 3.0  # a longer chord would leave the letters
_MAX_SUPERSAMPLING = 3


def strip_of(image: np.ndarray, polygon: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """(HEIGHT, WIDTH) bytes, along the quad's first side. A short word is repeated to fill it."""
    centre, (along, across) = quad.mean(axis=0), axes(quad)
    if (line := bent_centre_line(polygon, quad)) is not None:
        half = min(0.5, _LONGEST_BENT / 2 * line.thickness / path_length(line.points))
        points = resample(line.points, 5, (0.5 - half, 0.5 + half))
        centre, along = points.mean(axis=0), points[-1] - points[0]
        across = along[::-1] * (-1, 1) * line.thickness / max(np.hypot(*along), 1)
    height = max(np.hypot(*across), 1)
    aspect = max(np.hypot(*along), 1) / height
    along = along * (min(aspect, _LONGEST) + _MARGIN - 1) / aspect
    width = int(np.clip(HEIGHT * aspect, HEIGHT // 2, WIDTH))

    sides = np.column_stack([along, across * _MARGIN])
    reach, last = np.abs(sides).sum(axis=1) / 2 + 1, np.array(image.shape[1::-1]) - 1
    (left, top), (right, bottom) = np.clip([centre - reach, centre + reach], 0, last).astype(int)
    factor = int(np.clip(round(height / HEIGHT), 1, _MAX_SUPERSAMPLING))
    size = (factor * width, factor * HEIGHT)
    steps = sides / size
    origin = centre - (left, top) - 0.5 + (steps - sides).sum(axis=1) / 2
    warped = cv2.warpAffine(
        image[top : bottom + 1, left : right + 1],
        np.column_stack([steps, origin]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    grey = cv2.cvtColor(warped, cv2.COLOR_RGB2GRAY)
    strip = cv2.resize(grey, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    return strip[:, np.arange(WIDTH) % width]
