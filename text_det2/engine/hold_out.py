"""Which of a user's pictures are scored and not trained on. More pictures change no one's side."""

import hashlib
import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..atomic import write_file
from ..errors import InputError
from ..formats import ImageLabels

_RECORD = "split.json"
_SHARE = 0.2
_MOST = 200  # pictures, though a file's pages are not parted to keep to it


class Split(NamedTuple):
    fit: list[ImageLabels]
    held_out: list[ImageLabels]
    seen: set[str]  # the keys of all that this round and those before it train on

    def save(self, run: Path) -> None:
        names = [record.name_with_page() for record in self.held_out]
        record = {"held_out": names, "trained_on": sorted(self.seen)}
        write_file(run / _RECORD, json.dumps(record, indent=1).encode())


def seen_by(run: Path) -> set[str]:
    """The keys of the pictures that the model in a folder was fine-tuned on."""
    if not (path := run / _RECORD).is_file():
        return set()
    try:
        return set(json.loads(path.read_bytes())["trained_on"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. Delete it to go on without it.") from error


def split(records: list[ImageLabels], given: list[ImageLabels] | None, seen: set[str]) -> Split:
    """
    Args:
        records: labelled pictures, with their paths.
        given: those to hold out. By default about a fifth of `records`, chosen by their bytes.
        seen: the keys of pictures that cannot be held out, since the starting model knows them.
    """
    digest = cache(_digest)
    keys = {record: f"{digest(record.path)}:{record.page}" for record in records + (given or [])}
    if given is None:
        # The pages of a file are alike, and so stay together, unless there is no other file.
        by_page = len({digest(record.path) for record in records if _has_text([record])}) < 2
        groups = defaultdict(list)
        for record in records:
            page_digest = hashlib.sha256(keys[record].encode()).hexdigest()
            groups[page_digest if by_page else digest(record.path)].append(record)
        unseen = {d: g for d, g in groups.items() if seen.isdisjoint(map(keys.__getitem__, g))}
        given = _choose(unseen, records)
    held_out = [record for record in given if keys[record] not in seen]
    held_keys = {keys[record] for record in held_out}
    fit = [record for record in records if keys[record] not in held_keys]
    if not (_has_text(fit) and _has_text(held_out)):
        raise InputError(
            "Fine-tuning needs two pictures with text: one to train on, and one to hold out"
            + (" that the starting model was not fine-tuned on." if seen else ".")
        )
    return Split(fit, held_out, seen | {keys[record] for record in fit})


def _choose(groups: dict[str, list[ImageLabels]], records: list[ImageLabels]) -> list[ImageLabels]:
    """The groups of the lowest digests, such that either side has text if that can be."""
    chosen: list[ImageLabels] = []
    left = sum(_has_text([record]) for record in records)
    for digest, group in sorted(groups.items()):
        with_text = sum(_has_text([record]) for record in group)
        is_due = int(digest[:8], 16) < _SHARE * 16**8 and len(chosen) < _MOST
        if (is_due or (with_text and not _has_text(chosen))) and with_text < left:
            chosen += group
            left -= with_text
    return chosen


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _has_text(records: list[ImageLabels]) -> bool:
    return any(not region.ignore for record in records for region in record.regions)
