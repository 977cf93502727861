"""What a sign says, and in what form: lines, arcs, waves, columns, emblems or one character."""

from dataclasses import replace

import cv2
import numpy as np

from . import clutter
from .chance import Rng, log_uniform, pick
from .fonts import Fonts
from .lettering import Lettering, Pen, Stamp, on_arc, on_ring, on_wave, set_lines

_FORMS = {"straight": 0.53, "arc": 0.2, "emblem": 0.1, "wave": 0.04, "stacked": 0.05, "lone": 0.08}
_LONE = "123456789ABCDEFGHKMNPRSWZ"  # alone, I and O are only a bar and a ring
_LARGEST_ON_EMBLEM = 40


def _decoy(rng: Rng, size: int) -> Lettering:
    """An ornament in a word's place, so that a plate or an arc is no sign of text."""
    ink = pick(rng, clutter.IN_ROWS)(rng, int(size * rng.uniform(3, 9)), size)
    row = Lettering(np.pad(ink, size // 3), [])
    return on_arc(row, rng.uniform(0.6, 3) * pick(rng, (1, -1))) if rng.random() < 0.3 else row


def _emblem(rng: Rng, lines: list[list[Stamp]], space: float, size: int) -> Lettering:
    """A line over the top of a circle and one under it, with rings and an ornament."""
    arcs = [set_lines([line], space, 0, 2) for line in lines]
    band = max(len(arc.ink) for arc in arcs) / 2 + size * rng.uniform(0.05, 0.3)
    radius = max(max(arc.ink.shape[1] for arc in arcs) / rng.uniform(1.6, 2.9), 3 * band)
    middle = int(radius + band + 0.3 * size) + 2
    halves = [on_ring(arc, (-1) ** row * radius, 2 * middle) for row, arc in enumerate(arcs)]
    ink = np.max([half.ink for half in halves], axis=0)
    for ring in (radius - band, radius + band):
        if rng.random() < 0.7:
            weight = int(1 + size * rng.uniform(0, 0.1))
            cv2.circle(ink, (middle, middle), int(ring), (255,), weight, cv2.LINE_AA)
    reach = int((radius - band) * rng.uniform(0.4, 0.68))
    centre = slice(middle - reach, middle + reach)
    ink[centre, centre] = clutter.device(rng, 2 * reach, 2 * reach)
    return Lettering(ink, [word for half in halves for word in half.words], is_round=True)


def make_banner(rng: Rng, fonts: Fonts, size: int) -> Lettering | None:
    """A few long lines close together, or None if the chosen font could write none."""
    tracking = log_uniform(rng, 0.03, 0.3) if rng.random() < 0.3 else 0.0
    pen = Pen(*fonts.choose(rng, for_long_lines=True), size, tracking=tracking)
    lines = [[stamp] for stamp in pen.words(rng, pick(rng, (1, 1, 2, 3, 4)), long_share=0.9)]
    if not lines:
        return None
    return set_lines(lines, 0, size * rng.uniform(0.15, 0.8), int(size * rng.uniform(0.2, 0.6)) + 2)


def make_sign(rng: Rng, fonts: Fonts, size: int) -> Lettering | None:
    """None if the chosen font could write none of the words."""
    if rng.random() < 0.14:
        return _decoy(rng, size)
    script, font = fonts.choose(rng)
    tracking = log_uniform(rng, 0.04, 0.9) if rng.random() < 0.3 else 0.0
    pen = Pen(script, font, size, rng.random() < 0.55, tracking)
    form = str(rng.choice(list(_FORMS), p=list(_FORMS.values())))
    if form == "emblem" and size > _LARGEST_ON_EMBLEM:
        form = "arc"
    if form == "stacked" and not script.needs_shaping:
        pen = replace(pen, stacked=True, capitals=True, tracking=min(tracking, 0.2))
    most = 1 if pen.stacked or not script.has_spaces else 4 if size < 50 else 2
    most = min(most, 2) if form == "emblem" else most
    count = pick(rng, (1, 1, 2, 2, 3, 4)) if form == "straight" else 2 if form == "emblem" else 1
    if form == "lone":
        stamp = pen.write(pick(rng, _LONE if script.has_spaces else script.letters))
        lines = [[stamp]] if stamp else []
    else:
        long_share = (0.04 if script.has_spaces else 0.25) * (form == "straight" and size < 40)
        lengths = rng.integers(most, size=count) + 1
        lines = [
            pen.words(rng, length, long_share=long_share, short_share=0.2) for length in lengths
        ]
    if not (lines := [line for line in lines if line]):
        return None
    space, leading = pen.space * rng.uniform(0.8, 1.8), size * rng.uniform(0.08, 0.6)
    if form == "emblem":
        return _emblem(rng, lines, space, size)
    lettering = set_lines(lines, space, leading, int(size * rng.uniform(0.2, 0.6)) + 2)
    if form == "arc":
        return on_arc(lettering, rng.uniform(0.6, 3.8) * pick(rng, (1, 1, -1)))
    if form == "wave":
        return on_wave(lettering, rng.uniform(0.7, 1.3), rng.uniform(0, 2 * np.pi))
    return lettering
