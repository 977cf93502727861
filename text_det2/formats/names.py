"""Matching the names that label files, results and folders give to the same picture."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

from ..file_names import PICTURE_SUFFIXES

_ROLE = re.compile(r"^(?:poly_gt_|gt_|res_)(?=.)", re.IGNORECASE)
# MLT's test pictures start with ts_, and CTW1500 pads the same number to several widths.
_DECORATION = re.compile(r"^(?:poly_gt_|gt_|res_|ts_)*(?:0+(?=\d+$))?")
# Eight hexadecimal digits that are no date.
_LABEL_STUDIO_UPLOAD = re.compile(r"^(?!(?:19|20)\d\d[01]\d[0-3]\d)[0-9a-f]{8}(?:-|__)(?=.)")


def parts_of(name: str) -> list[str]:
    """The folders and file name of a path from any system, without its root or dots."""
    parts = name.replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".", "..") and part[1:] != ":"] or [""]


def stem_of(file_name: str) -> str:
    """A file name without its extension, if that is a picture's: `a.b` is a stem already."""
    stem, dot, suffix = file_name.rpartition(".")
    return stem if dot + suffix.lower() in PICTURE_SUFFIXES else file_name


def picture_name(label_file: str) -> str:
    """The picture that a file such as `gt_img_1.txt` or `a/b.jpg.txt` describes."""
    folder, slash, file_name = label_file.rpartition("/")
    return folder + slash + _ROLE.sub("", file_name.rpartition(".")[0] or file_name)


def without_common_folder(names: Iterable[str]) -> list[str]:
    """The paths, relative to the deepest folder that holds them all."""
    paths = [parts_of(name) for name in names]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    depth = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return ["/".join(path[depth:]) for path in paths]


class NameIndex:
    """Finds a name among many: by as many of its folders as agree, then by the closest spelling."""

    def __init__(self, names: Iterable[str]) -> None:
        self._plain: dict[tuple, list[int]] = defaultdict(list)
        self._uploads: dict[tuple, list[int]] = defaultdict(list)
        for number, name in enumerate(names):
            parts = parts_of(name)
            for key in _keys(parts):
                self._plain[key].append(number)
            for key in _keys_before_upload(parts):
                self._uploads[key].append(number)

    def find(self, name: str) -> list[int]:
        """The positions of the best matches: none, one, or several that are equally good."""
        parts = parts_of(name)
        for table, keys in (
            (self._plain, _keys(parts)),
            (self._uploads, _keys(parts)),
            (self._plain, _keys_before_upload(parts)),
        ):
            for key in keys:
                if key in table:
                    return table[key]
        return []


def _keys(parts: list[str]) -> Iterator[tuple]:
    """What a path may be known by, the most telling first."""
    stem = stem_of(parts[-1])
    spellings = (parts[-1], stem, _DECORATION.sub("", stem.lower()))
    folders = ("/", *parts[:-1][-8:])
    for start in range(len(folders) + 1):
        for looseness, spelling in enumerate(spellings):
            if looseness or spelling != stem:
                yield folders[start:], looseness, spelling


def _keys_before_upload(parts: list[str]) -> Iterator[tuple]:
    """The keys of the name that a file had before Label Studio put a hash in front of it."""
    if upload := _LABEL_STUDIO_UPLOAD.match(parts[-1]):
        yield from _keys([parts[-1][upload.end() :]])
