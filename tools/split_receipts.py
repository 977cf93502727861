"""Turns SROIE's loose phrase boxes into tight word boxes, by the ink and the transcriptions.

    python tools/split_receipts.py DATASETS

reads DATASETS/sroie and writes DATASETS/sroie_words. A region with a space in its transcription
is a phrase, which could not be split with confidence.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from text_det2.formats import ImageLabels, Region, read_labels, write_labels
from text_det2.geometry.polygons import bounding_box
from text_det2.geometry.quads import box_corners

WORD_HEIGHT = 24  # of the median word, at most
MEASURING_HEIGHT = 40  # of the median loose box, at most, while ink is measured
FAINTEST = 35  # the darkness of strokes that can still be measured, out of 255


def darkness_of(image: np.ndarray, line_height: int) -> np.ndarray:
    """(H, W) bytes that say how much darker than the paper around it each pixel is."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((line_height | 1,) * 2, np.uint8))
    return 255 - cv2.divide(grey, paper, scale=255)


def rules_in(ink: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The solid runs of ink that are at least of this size, and their fringes."""
    kernel = np.ones((rows | 1, columns | 1), np.uint8)
    rules = cv2.morphologyEx(ink, cv2.MORPH_OPEN, kernel, borderValue=(0,))
    return cv2.dilate(rules, np.ones((3, 3), np.uint8)) > 0


def runs_of(flags: np.ndarray) -> np.ndarray:
    """(N, 2) starts and ends of the runs of true values."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def line_ink(darkness: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, np.ndarray, int] | None:
    """A line's ink as a mask, the mask's origin and the height of the letters. None if faint."""
    height = int(box[3] - box[1])
    reach = round(0.25 * height)  # some boxes cut tails and last letters
    origin = (box[:2] - reach).clip(0)
    patch = darkness[origin[1] : box[3] + reach, origin[0] : box[2] + reach]
    left, top, right, bottom = box - np.tile(origin, 2)
    inside = np.s_[top:bottom, left:right]
    if height < 6 or not patch[inside].size:
        return None
    threshold, strokes = cv2.threshold(patch[inside], 0, 1, cv2.THRESH_OTSU)
    if not strokes.any() or patch[inside][strokes > 0].mean() < FAINTEST or strokes.mean() > 0.55:
        return None
    ink = (patch > 0.8 * threshold).astype(np.uint8)
    ink[rules_in(ink, 1, 2 * height) | rules_in(ink, round(1.4 * height), 1)] = 0

    profile = ink[inside].sum(axis=1)
    bands = runs_of(np.convolve(profile, [1, 1, 1], "same") > 0.45 * np.percentile(profile, 85))
    if not len(bands):
        return None
    first, last = top + max(bands, key=lambda band: profile[band[0] : band[1]].sum())
    letters = int(last - first)
    if letters < 0.35 * height:
        return None

    count, labels, stats, centres = cv2.connectedComponentsWithStats(ink)
    tops, heights, areas = stats[:, 1], stats[:, 3], stats[:, 4]
    is_kept = np.bincount(labels[inside].ravel(), minlength=count) >= 0.4 * areas
    is_kept &= areas >= max(2, 0.006 * letters**2)
    in_band = (centres[:, 1] >= first) & (centres[:, 1] <= last)
    # Dots and commas lie just off the band. So do dashed rules, but those are wide.
    is_near = (tops + heights > first - 0.2 * letters) & (tops < last)
    is_kept &= in_band | (is_near & (stats[:, 2] < 0.3 * letters))
    is_kept[0] = False
    mask = is_kept[labels.astype(np.intp)]
    mask[: max(0, round(first - 0.4 * letters))] = mask[round(last + 0.4 * letters) :] = False
    columns = np.flatnonzero(mask.any(axis=0))
    # Ink that ends far short of the box has letters that were too faint to see.
    if not len(columns) or max(columns[0] - left, right - columns[-1]) > 0.8 * height:
        return None
    return mask, origin, letters


def has_word_gap(word: str, runs: np.ndarray, letters: int) -> bool:
    """Whether the print has a space that the transcription lacks."""
    gaps = runs[1:, 0] - runs[:-1, 1]
    if not len(gaps):
        return False
    pitch = (runs[-1, 1] - runs[0, 0]) / len(word)
    # Points and ones leave wide gaps in a typewriter face, and letters do not.
    if word.isalpha() and gaps.max() > max(0.4 * letters, 3 * np.median(gaps)):
        return True
    return bool(gaps.max() > max(1.05 * pitch, 0.5 * letters))


def cut_into_words(words: list[str], runs: np.ndarray, letters: int) -> list[np.ndarray] | None:
    """Each word's runs of inked columns, or None if the cuts are in doubt."""
    if len(words) == 1:
        return [runs]
    if len(runs) < len(words):
        return None
    gaps = runs[1:, 0] - runs[:-1, 1]
    cuts, rest = np.split(np.argsort(-gaps), [len(words) - 1])
    widest_uncut = gaps[rest].max(initial=0)
    if gaps[cuts].min() < max(0.2 * letters, 1.2 * widest_uncut, widest_uncut + 2):
        return None
    pieces = np.split(runs, np.sort(cuts) + 1)
    widths = np.array([piece[-1, 1] - piece[0, 0] for piece in pieces])
    lengths = np.array([len(word) for word in words])
    pitch = widths.sum() / lengths.sum()
    return pieces if (abs(widths / pitch - lengths) <= 0.7 + 0.2 * lengths).all() else None


def has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def split_phrase(darkness: np.ndarray, phrase: Region) -> list[Region] | None:
    """A labelled phrase's words in tight boxes, or None if it is faint or in doubt."""
    words = (phrase.text or "").split()
    measured = line_ink(darkness, bounding_box(phrase.polygon).round().astype(int).clip(0))
    if measured is None:
        return None
    mask, origin, letters = measured
    pieces = cut_into_words(words, runs_of(mask.max(axis=0)), letters)
    if pieces is None:
        return None
    regions = []
    for word, runs in zip(words, pieces, strict=True):
        left, right = runs[0, 0], runs[-1, 1]
        rows = np.flatnonzero(mask[:, left:right].any(axis=1))
        if has_letters(word) and rows[-1] + 1 - rows[0] < 0.5 * letters:
            return None
        if has_letters(word) and len(word) > 1 and has_word_gap(word, runs, letters):
            widest = np.argmax(runs[1:, 0] - runs[:-1, 1])
            share = (runs[widest, 1] - left) / (right - left)
            place = int(np.clip(round(share * len(word)), 1, len(word) - 1))
            word = f"{word[:place]} {word[place:]}"
        box = np.array([left - 0.5, rows[0] - 0.5, right + 0.5, rows[-1] + 1.5])
        regions.append(Region(box_corners(box) + origin, word, ignore=not has_letters(word)))
    return regions


def unlabelled_ink(darkness: np.ndarray, labelled: list[Region], height: int) -> list[Region]:
    """Don't-care regions on handwriting, stamps and logos. Rules and bar codes stay background."""
    ink = (darkness > FAINTEST).astype(np.uint8)
    ink[rules_in(ink, 1, 3 * height) | rules_in(ink, 2 * height, 1)] = 0
    for region in labelled:
        box = bounding_box(region.polygon) + np.array([-2, -2, 2, 2])
        left, top, right, bottom = box.clip(0).astype(int)
        ink[top:bottom, left:right] = 0
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, height | 1), np.uint8))
    solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((height // 4 | 1,) * 2, np.uint8))
    grown = cv2.dilate(solid, np.ones((height // 4 | 1, height // 2 | 1), np.uint8))
    regions = []
    for contour in cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        rectangle = cv2.minAreaRect(contour)
        if min(rectangle[1]) >= 0.75 * height and cv2.contourArea(contour) >= 0.8 * height**2:
            points = cv2.approxPolyDP(contour, 0.1 * height, closed=True)[:, 0]
            regions.append(Region(points + 0.5, ignore=True))
    return regions


def median_height(regions: list[Region]) -> float:
    return float(np.median([np.ptp(region.polygon[:, 1]) for region in regions]))


def shrunk(
    image: np.ndarray, regions: list[Region], scale: float
) -> tuple[np.ndarray, list[Region]]:
    if scale >= 1:
        return image, regions
    smaller = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return smaller, [replace(region, polygon=region.polygon * scale) for region in regions]


def read_trimmed(record: ImageLabels) -> tuple[np.ndarray, list[Region]]:
    """The receipt without wide margins, at a size for measuring."""
    height = median_height(record.regions)
    is_halved = height >= 1.5 * MEASURING_HEIGHT  # JPEG decodes faster at half size
    flags = cv2.IMREAD_REDUCED_COLOR_2 if is_halved else cv2.IMREAD_COLOR
    if record.frame == "stored":
        flags |= cv2.IMREAD_IGNORE_ORIENTATION
    image = cv2.imread(str(record.path), flags)
    if image is None:
        raise SystemExit(f"cannot read {record.path}")
    scale = 0.5 if is_halved else 1.0
    extent = bounding_box(np.concatenate([region.polygon for region in record.regions]))
    box = (extent + height * np.array([-3, -5, 3, 5])) * scale
    left, top, right, bottom = box.clip(0).astype(int)
    regions = [
        replace(region, polygon=region.polygon * scale - (left, top)) for region in record.regions
    ]
    return shrunk(image[top:bottom, left:right], regions, MEASURING_HEIGHT / (height * scale))


def split_receipt(
    image: np.ndarray, phrases: list[Region], counts: Counter[str]
) -> tuple[np.ndarray, list[Region]]:
    """The shrunk receipt and its regions. `counts` gains what became of the words."""
    darkness = darkness_of(image, round(median_height(phrases)))
    regions = []
    for phrase in phrases:
        if phrase.ignore or not has_letters(phrase.text or ""):
            regions.append(replace(phrase, ignore=True))
            continue
        words = split_phrase(darkness, phrase)
        for region in words or [phrase]:
            parts = (region.text or "").split()
            kind = "in phrases" if len(parts) > 1 else "in tight boxes" if words else "left loose"
            counts[kind] += sum(map(has_letters, parts))
            regions.append(replace(region, text=" ".join(parts)))
    height = median_height([region for region in regions if not region.ignore])
    regions += unlabelled_ink(darkness, phrases + regions, round(height))
    return shrunk(image, regions, WORD_HEIGHT / height)


def main() -> None:
    parser = argparse.ArgumentParser(description="Split SROIE's phrases into words.")
    parser.add_argument("datasets", type=Path, help="the folder that holds sroie")
    datasets = parser.parse_args().datasets
    source, output = datasets / "sroie", datasets / "sroie_words"
    if output.exists():
        raise SystemExit(f"{output} already exists; remove it to make it again")
    partial = output.with_suffix(".partial")
    (partial / "train_images").mkdir(parents=True, exist_ok=True)
    records, counts = [], Counter[str]()
    for record in read_labels(source / "train_gts", source / "train_images", role="truth"):
        assert record.path is not None
        image, regions = split_receipt(*read_trimmed(record), counts)
        name = record.path.name
        if not cv2.imwrite(partial / "train_images" / name, image, [cv2.IMWRITE_JPEG_QUALITY, 92]):
            raise SystemExit(f"cannot write {name} in {partial}")
        records.append(ImageLabels(name, regions, image.shape[1], image.shape[0]))
    write_labels(records, "coco", partial / "labels.json", overwrite=True)
    partial.rename(output)
    for kind, count in counts.most_common():
        print(f"{count} words {kind} ({count / counts.total():.1%})")


if __name__ == "__main__":
    main()
