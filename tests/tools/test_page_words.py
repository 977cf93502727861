import importlib
from pathlib import Path

import numpy as np
import pytest

from text_det2.formats import read_labels


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")
    return importlib.import_module


@pytest.fixture
def words(tool):
    return tool("page_words")


def typeset(words, text, vertical=False):
    """Cells of 10 pixels. `_` is a gap that is no space, and a full stop inks little of its own."""
    glyphs = []
    for row, line in enumerate(text.split("\n")):
        for i, letter in enumerate(line):
            if letter not in " _":
                cell = (10 * i + 5, 12 * row + 5, 10 * i + 15, 12 * row + 15)
                ink = (cell[0] + 1, cell[1], cell[2] - (7 if letter == "。" else 1), cell[3])
                if vertical:
                    cell, ink = ((b[1], b[0], b[3], b[2]) for b in (cell, ink))
                glyphs.append(words.Glyph(letter, cell, ink, 10, line[i - 1] == " ", vertical))
    return glyphs


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one, two_three", ["one,", "two", "three"]),
        ("a\nb", ["a", "b"]),
        ("Index.....12", ["Index", ".....", "12"]),
        ("wait...", ["wait..."]),
        ("日本語。次のOS です", ["日本語。", "次のOS", "です"]),
    ],
)
def test_glyphs_are_grouped_into_words(words, text, expected, vertical):
    grouped = words.group_words(typeset(words, text, vertical))
    assert ["".join(glyph.text for glyph in word) for word in grouped] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("dh t_e_s_t dir", True), ("1_._2_._tar_._gz", True), ("a cat, 1 2 3 4 5 . x", False)],
)
def test_words_that_fell_apart_are_noticed(words, text, expected):
    assert words.is_letter_spaced(words.group_words(typeset(words, text))) == expected


def test_spread_letters_are_noticed(words):
    glyphs = typeset(words, "build stamp")
    assert not words.is_letter_spaced(words.group_words(glyphs))
    for glyph in glyphs:
        glyph.cell = words.grown(glyph.cell, -0.4, 0)
    assert words.is_letter_spaced(words.group_words(glyphs))


def test_labels_are_tight_to_the_ink(words):
    ink = np.zeros((30, 82), np.uint8)
    ink[7:13, 8:22] = ink[9:11, 37:43] = ink[7:13, 77:] = 200
    ink[20:22, 30:35] = 200
    word, dash, blank, cut = (
        words.label_word(word, ink) for word in words.group_words(typeset(words, "ab - c d"))
    )
    assert word.polygon.tolist() == [[8, 7], [22, 7], [22, 13], [8, 13]]
    assert (word.text, word.ignore, dash.ignore, cut.ignore) == ("ab", False, True, True)
    assert blank is None
    assert words.unlabelled_ink(ink, [word, dash, cut]) == 10


def test_only_held_out_pages_end_in_zero(tool, tmp_path):
    sets = tool("page_sets")
    picture = np.zeros((8, 8, 3), np.uint8)
    held_out = [number % 7 == 3 for number in range(30)]
    sets.write_set((sets.Page("doc_p10", picture, [], flag) for flag in held_out), tmp_path / "set")
    names = [record.name for record in read_labels(tmp_path / "set/labels.json")]
    assert [name.endswith("0.jpg") for name in names] == held_out
    assert sorted(names) == sorted(path.name for path in (tmp_path / "set/train_images").iterdir())
