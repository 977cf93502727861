import sys
from pathlib import Path

import pytest

from text_det2 import InputError, atomic


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_an_interrupt_while_writing_changes_nothing(tmp_path):
    atomic.write_files({tmp_path / "a": b"old", tmp_path / "b": b"old"})
    with pytest.raises(KeyboardInterrupt), atomic.Transaction() as transaction:
        transaction.write(tmp_path / "a", b"new")
        transaction.write(tmp_path / "new/folder/c", b"new")
        transaction.remove(tmp_path / "b")
        raise KeyboardInterrupt
    assert names(tmp_path) == ["a", "b"]
    assert (tmp_path / "a").read_bytes() == b"old"


def test_an_interrupt_among_the_renames_lets_them_finish(tmp_path, monkeypatch):
    replace = Path.replace

    def interrupted(staged, target):
        replace(staged, target)
        if target.name == "a":
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        atomic.write_files({tmp_path / "a": b"", tmp_path / "b": b""})
    assert names(tmp_path) == ["a", "b"]


def test_a_file_that_cannot_be_written_is_named_and_spares_the_rest(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match=r"cannot write .*folder"):
        atomic.write_files({tmp_path / "a": b"new", tmp_path / "folder": b"new"})
    assert (names(tmp_path), (tmp_path / "a").read_bytes()) == (["a", "folder"], b"old")


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes are POSIX's")
def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    atomic.write_file(tmp_path / "link", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="the limit is POSIX's")
def test_half_a_line_is_never_appended(python, tmp_path):
    (tmp_path / "a").write_bytes(b"first\n")
    code = """import pathlib, resource, sys, text_det2.atomic
resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))
text_det2.atomic.append(pathlib.Path(sys.argv[1]), b"second")"""
    assert "cannot write" in python("-B", "-c", code, tmp_path / "a", status=1).stderr
    assert (tmp_path / "a").read_bytes() == b"first\n"
