"""Strips of words for the direction classifier, each with the side that its letters' tops face."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from detectron2.data import MetadataCatalog

from text_det2 import plugin  # noqa: F401  (registers the data sets)
from text_det2.geometry.quads import axes, quad_of, started_along
from text_det2.layout.strips import strip_of
from text_det2.pictures.images import read_image
from text_det2.synth import damage, scripts
from text_det2.synth.chance import Rng, log_uniform, pick
from text_det2.synth.fonts import BODY_TEXT, SYSTEM_FOLDERS, Fonts, can_draw
from text_det2.synth.lettering import Pen, PrintHead, set_lines

type Sample = tuple[np.ndarray, int]

# Each set, the most pictures taken from it, and the most words from each picture.
REAL_SETS = {
    "icdar2015": (900, 20),
    "total_text": (1200, 20),
    "mlt2017": (750, 20),
    "born_digital": (400, 30),
    "msra_td500": (270, 10),
    "sroie_words": (250, 50),
    "pdf_pages": (620, 35),
    "web_pages": (450, 30),
}
# Scripts that the generator lacks. Unknown to the classifier, their pages might be turned over.
_MORE_SCRIPTS = (
    scripts.Script("Hebrew", 0, "ייווההללממאארתתבשנעדחקפסכגטצזםןךףץ", longest=9),
    scripts.Script("Thai", 0, "นนรรกกมอยลวดทสตบคปหจพขชงงเเาาแไโ", "ัิีุู่้ื", 16, needs_shaping=True),
)
_SCRIPT_SHARES = {
    **{"Latin": 22, "Cyrillic": 8, "Greek": 4, "Chinese": 19, "Japanese": 19, "Korean": 10},
    **{"Arabic": 6, "Devanagari": 3, "Hebrew": 5, "Thai": 4},
}
_STACKED_SHARES = {"Chinese": 0.55, "Japanese": 0.6, "Korean": 0.35, "Latin": 0.12, "Cyrillic": 0.1}


def _sample(rng: Rng, image: np.ndarray, polygon: np.ndarray, quad: np.ndarray) -> Sample:
    """The strip along the longer side of a quad that starts at its letters' top left."""
    along, across = axes(quad)
    length, height = np.hypot(*along), np.hypot(*across)
    # A detector's box is looser or tighter than a label, and seldom as well centred.
    outwards = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * rng.normal(0.02, 0.05, 2)
    units = np.stack([along / max(length, 1), across / max(height, 1)])
    quad = quad + (outwards + rng.normal(0, 0.05, (4, 2))) @ units * min(length, height)
    if height > length:
        return strip_of(image, polygon, np.roll(quad, -1, axis=0)), 3
    return strip_of(image, polygon, quad), 0


def real_samples(rng: Rng, name: str, pictures: int, words: int) -> Iterator[Sample]:
    """No set labels direction, so only words that lie nearly level are taken, as upright."""
    records = MetadataCatalog.get(name).read_labels()
    for index in rng.permutation(len(records))[:pictures]:
        regions = [r for r in records[index].regions if not r.ignore and len(r.polygon) > 3]
        image, taken = read_image(records[index].path), 0
        for region in (regions[i] for i in rng.permutation(len(regions))):
            quad = started_along(quad_of(region.polygon)[None], np.array([[1, 0]]))[0]
            (x, y), across = axes(quad)
            if abs(y) < 0.6 * x and np.hypot(x, y) > 1.3 * np.hypot(*across) > 6:
                yield _sample(rng, image, region.polygon, quad)
                if (taken := taken + 1) == words:
                    break


def _pen(rng: Rng, fonts: Fonts, more_fonts: dict[scripts.Script, list[str]]) -> Pen:
    known = [*fonts.scripts, *(script for script, paths in more_fonts.items() if paths)]
    shares = np.array([_SCRIPT_SHARES[script.name] for script in known])
    script = known[rng.choice(len(known), p=shares / shares.sum())]
    if script in more_fonts:
        font = pick(rng, more_fonts[script])
    else:
        font = fonts.font_for(rng, script, pick(rng, ("", BODY_TEXT)))
    size = round(log_uniform(rng, 12 if script.has_spaces else 14, 36))
    stacked = rng.random() < _STACKED_SHARES.get(script.name, 0)
    capitals = rng.random() < (0.9 if stacked else 0.4)
    if script is scripts.LATIN and not stacked and rng.random() < 0.1:
        return PrintHead(script, font, max(size, 20), capitals, squeeze=rng.uniform(0.7, 1.1))
    tracking = rng.uniform(0, 0.3) * (rng.random() < (0.7 if stacked else 0.2))
    return Pen(script, font, size, capitals, tracking, stacked, aliased=rng.random() < 0.05)


def generated_samples(rng: Rng, pens: int) -> Iterator[Sample]:
    """A few made-up words from each pen, level or stacked, and then damaged."""
    fonts = Fonts()
    paths = sorted(str(path) for top in SYSTEM_FOLDERS for path in Path(top).rglob("*.[ot]tf"))
    more_fonts = {s: [p for p in paths if can_draw(p, s.sample)] for s in _MORE_SCRIPTS}
    for _ in range(pens):
        pen = _pen(rng, fonts, more_fonts)
        texts = [scripts.word(rng, pen.script, pen.capitals, 0.1) for _ in range(10)]
        if pen.script is scripts.LATIN:
            texts[:2] = scripts.number(rng), scripts.number(rng)
        if not (stamps := [stamp for text in texts if (stamp := pen.write(text[:7]))]):
            continue
        lines = [stamps] if pen.stacked else [[stamp] for stamp in stamps]
        gap = pen.size * rng.uniform(0.1, 0.6)
        lettering = set_lines(lines, gap, gap, pen.size // 2)
        paper = 255 - lettering.ink * rng.uniform(0.35, 1)
        image = paper.astype(np.uint8)[..., None].repeat(3, axis=2)
        if (kind := rng.random()) < 0.3:
            image = damage.through_camera(rng, image, pen.size)
        elif kind < 0.45:
            image = damage.speckled(rng, damage.through_copier(rng, image, pen.size), pen.size)
        elif kind < 0.7:
            image = damage.damage(rng, image)
        for word in lettering.words:
            yield _sample(rng, image, word.polygon, word.polygon)
