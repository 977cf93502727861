"""Matching the names that label files, results and folders give to the same picture."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, takewhile

from ..pictures.names import PICTURE_SUFFIXES

_ROLE = re.compile(r"^(?:poly_gt_|gt_|res_)(?=.)", re.IGNORECASE)
# MLT's test pictures start with ts_, and CTW1500 pads the same number to several widths.
_DECORATION = re.compile(r"^(?:poly_gt_|gt_|res_|ts_)*(?:0+(?=\d+$))?")
# Eight hexadecimal digits that are no date. An upload gains them, and an export gains more.
_LABEL_STUDIO_HASH = re.compile(r"^(?!(?:19|20)\d\d[01]\d[0-3]\d)[0-9a-f]{8}(?:-|__)(?=.)")


def parts_of(name: str) -> list[str]:
    """The folders and file name of a path from any system, without its root or dots."""
    parts = name.replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".", "..") and part[1:] != ":"] or [""]


def stem_of(file_name: str) -> str:
    """A file name without its extension, if that is a picture's: `a.b` is a stem already."""
    stem, dot, suffix = file_name.rpartition(".")
    return stem if dot + suffix.lower() in PICTURE_SUFFIXES else file_name


def with_page(name: str, page: int) -> str:
    """A name of its own for each page after the first of a file: `scan_page1.tif`."""
    stem = stem_of(name)
    return f"{stem}_page{page}{name[len(stem) :]}" if page else name


def split_page(name: str) -> tuple[str, int] | None:
    """The file and the page that a name such as `scan_page1.tif` may stand for."""
    stem = stem_of(name)
    match = re.fullmatch(r"(.*[^/\\])_page([0-9]{1,6})", stem)
    return (match[1] + name[len(stem) :], int(match[2])) if match else None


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
        self._names = list(names)
        self._plain = self._table(lambda name: _keys(parts_of(name)))

    def find(self, name: str) -> list[int]:
        """The positions of the best matches: none, one, or several that are equally good."""
        return next(filter(None, self._matches(name)), [])

    def _matches(self, name: str) -> Iterator[list[int] | None]:
        yield from map(self._plain.get, _keys(parts_of(name)))
        for key in _keys_without_hash(name):
            yield sorted({*self._plain.get(key, ()), *self._as_uploaded.get(key, ())})
        for key in chain(_keys(parts_of(name)), _keys_as_uploaded(name), _keys_without_hash(name)):
            yield self._without_hash.get(key)

    @cached_property
    def _without_hash(self) -> dict[tuple, list[int]]:
        return self._table(_keys_without_hash)

    @cached_property
    def _as_uploaded(self) -> dict[tuple, list[int]]:
        return self._table(_keys_as_uploaded)

    def _table(self, keys_of: Callable[[str], Iterable[tuple]]) -> dict[tuple, list[int]]:
        table = defaultdict(list)
        for number, name in enumerate(self._names):
            for key in set(keys_of(name)):
                table[key].append(number)
        return table


def _keys(parts: list[str]) -> Iterator[tuple]:
    """What a path may be known by, the most telling first."""
    parts = [unicodedata.normalize("NFC", part) for part in parts]  # macOS splits accents off
    stem = stem_of(parts[-1])
    spellings = (parts[-1], stem, _DECORATION.sub("", stem.lower()))
    folders = ("/", *parts[:-1][-8:])
    for start in range(len(folders) + 1):
        for looseness, spelling in enumerate(spellings):
            if looseness or spelling != stem:
                yield folders[start:], looseness, spelling


def _keys_without_hash(name: str) -> Iterator[tuple]:
    """The keys of the names that a file had before Label Studio put hashes in front of it."""
    file_name = parts_of(name)[-1]
    for _ in range(2):
        if prefix := _LABEL_STUDIO_HASH.match(file_name):
            file_name = file_name[prefix.end() :]
            yield from _keys([file_name])


def _keys_as_uploaded(name: str) -> Iterator[tuple]:
    """The keys of the name that Django, under Label Studio, would give a file."""
    for form in ("NFC", "NFD"):  # it drops an accent that is split off
        file_name = unicodedata.normalize(form, parts_of(name)[-1])
        yield from _keys([re.sub(r"[^-\w.]", "", file_name.strip().replace(" ", "_"))])
