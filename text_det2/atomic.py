"""The one way of writing: files appear whole or not at all, and a failure spares the old ones."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, Self

from .errors import InputError


class Transaction:
    """Files that take their places together, when the `with` block ends without an error.

    Until then each is a hidden file beside its place. Missing folders are made, and taken away
    again after a failure. A file that cannot be written gives an InputError that names it.
    """

    def __init__(self) -> None:
        self._moves: list[tuple[Path, Path]] = []
        self._removals: list[Path] = []
        self._new_folders: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if kind is None:
                try:
                    self._commit()
                except (KeyboardInterrupt, SystemExit):  # half old and half new would be worse
                    self._commit()
                    raise
        finally:
            for staged, _ in self._moves:
                staged.unlink(missing_ok=True)
            for folder in reversed(self._new_folders):
                with contextlib.suppress(OSError):  # only an empty one goes
                    folder.rmdir()

    @contextlib.contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        """A stream for the new contents of `path`."""
        with reporting_failure(path):
            if path.exists() and not path.is_file():  # such as /dev/stdout; a folder fails here
                with path.open("wb") as stream:
                    yield stream
                return
            target = path.resolve()  # a link stays a link
            replaces = target.exists()
            if replaces:
                target.open("ab").close()  # a rename would ignore that it is read-only
            self._new_folders += [p for p in reversed(target.parents) if not p.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
            move = target.with_name(f".{secrets.token_hex(6)}.unfinished"), target
            self._moves.append(move)
            try:
                with move[0].open("xb") as stream:
                    if replaces:
                        with contextlib.suppress(OSError):  # FAT and some shares have no modes
                            shutil.copymode(target, move[0])
                    yield stream
                    if replaces:  # or a power cut could leave neither the old nor the new
                        stream.flush()
                        os.fsync(stream.fileno())
            except BaseException:
                self._moves.remove(move)
                move[0].unlink(missing_ok=True)
                raise

    def write(self, path: Path, data: bytes) -> None:
        with self.open(path) as stream:
            stream.write(data)

    def remove(self, path: Path) -> None:
        """Delete a file at the end, unless this transaction also writes it."""
        self._removals.append(path)

    def _commit(self) -> None:
        # Removals come first: where case is ignored, an old name may be a new file's too.
        targets = {target for _, target in self._moves}
        while self._removals:
            with reporting_failure(path := self._removals[-1]):
                if path.resolve() not in targets:
                    path.unlink(missing_ok=True)
            self._removals.pop()
        for staged, target in self._moves:
            with reporting_failure(target):
                if staged.exists():  # not when an interrupted commit is being finished
                    staged.replace(target)
        self._moves, self._new_folders = [], []


@contextlib.contextmanager
def reporting_failure(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


@contextlib.contextmanager
def open_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose contents replace `path` when the block ends without an error."""
    with Transaction() as transaction, transaction.open(path) as stream:
        yield stream


def write_file(path: Path, data: bytes) -> None:
    write_files({path: data})


def write_files(files: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
    """Write all of `files` and delete those in `remove`, or change nothing."""
    with Transaction() as transaction:
        for path, data in files.items():
            transaction.write(path, data)
        for path in remove:
            transaction.remove(path)


def append(path: Path, data: bytes) -> None:
    """Add all of `data` to the end of a file, or none of it."""
    with reporting_failure(path):
        size = path.stat().st_size
        try:
            with path.open("ab") as stream:
                stream.write(data)
        except BaseException:
            os.truncate(path, size)
            raise
