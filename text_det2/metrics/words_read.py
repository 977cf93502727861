"""The share of labelled words whose text was read, whether boxes hold words or lines."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from .matching import Candidates, Match, Pair, by_side, select
from .scene import Scene

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Chinese characters, each of which is a word
_WORD = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")
_TOUCHING = 0.3  # of the smaller of a region and a detection


@dataclass(frozen=True)
class WordCandidates(Candidates):
    """Words are counted in place of boxes: `counted` has their number in each detection."""

    region_words: np.ndarray = field(kw_only=True)


def words_of(text: str | None) -> list[str]:
    """A text's words, without case and signs."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text or "").casefold())
    plain = ("".join(c for c in word if unicodedata.category(c)[0] in "LMN") for word in words)
    return [word for word in plain if word]


def words_read(scene: Scene) -> WordCandidates:
    labelled = [[] if region.ignore else words_of(region.text) for region in scene.regions]
    read = [words_of(detection.text) for detection in scene.detections]
    counted = [region for region in scene.regions if not region.ignore]
    for side, name in ((counted, "ground truth"), (scene.detections, "results, as `read` gives,")):
        if side and all(region.text is None for region in side):
            raise InputError(f"the words_read protocol needs {name} with text")
    overlaps = scene.overlaps
    region_words, found_words = (np.array([*map(len, side)], int) for side in (labelled, read))
    is_transcribed = region_words[overlaps.truth] > 0
    on_unknown = np.bincount(overlaps.found, overlaps.tau * ~is_transcribed, len(read)) > 0.5
    found_words[on_unknown] = 0

    def match(pairs: list[Pair]) -> list[Match]:
        of_region, of_detection = by_side(pairs)
        matches = []
        for region, near in of_region.items():
            found = tuple(pair.found for pair in near)
            credit = _count_in(labelled[region], (read[index] for index in found))
            matches.append(Match((region,), found, credit, 0))
        for detection, near in of_detection.items():
            if found_words[detection]:
                truth = tuple(pair.truth for pair in near)
                credit = _count_in(read[detection], (labelled[index] for index in truth))
                matches.append(Match(truth, (detection,), 0, credit))
        return matches

    touching = is_transcribed & (np.maximum(overlaps.sigma, overlaps.tau) > _TOUCHING)
    return WordCandidates(found_words, select(overlaps, touching), match, region_words=region_words)


def _count_in(words: list[str], others: Iterable[list[str]]) -> int:
    """How many of the words stand in the other side's boxes, where spaces are ignored."""
    text = " ".join(map("".join, others))
    return sum(min(count, text.count(word)) for word, count in Counter(words).items())
