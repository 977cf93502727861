"""Random draws that NumPy's generator lacks."""

from collections.abc import Sequence

import numpy as np

Rng = np.random.Generator
Colour = tuple[int, ...]

_LUMA = np.array([0.299, 0.587, 0.114])


def pick[T](rng: Rng, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def pick_by_share[T](rng: Rng, choices: Sequence[T], shares: Sequence[float]) -> T:
    return choices[rng.choice(len(choices), p=np.divide(shares, np.sum(shares)))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def any_colour(rng: Rng) -> Colour:
    """Greys and strong colours, and all between."""
    grey, colour = 255 * rng.beta(0.6, 0.6), 255 * rng.beta(0.7, 0.7, 3)
    return tuple((grey + (colour - grey) * rng.random() ** 0.7).astype(int).tolist())


def colour_against(rng: Rng, ground: Sequence[float] | np.ndarray, contrast: float) -> Colour:
    """A colour whose brightness is at least `contrast`, up to 125, from that of `ground`."""
    while True:
        colour = any_colour(rng)
        if abs(_LUMA @ np.subtract(colour, ground)) >= contrast:
            return colour
