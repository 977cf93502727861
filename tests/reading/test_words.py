import pytest
from hypothesis import given
from hypothesis import strategies as st

from text_det2.layout.lines import join_line
from text_det2.reading.recognition import spread
from text_det2.reading.words import Line, read_line


@pytest.fixture(scope="module")
def read(word):
    """Reads a line of words that span these x, and are 20 high, from (text, left, right) pieces."""

    def read_pieces(spans, pieces):
        words = [word((left + right) / 2, 50, right - left, 20) for left, right in spans]
        end = spans[-1][1]
        transcript = [t for text, a, b in pieces for t in spread(text, a / end, b / end, 0.99)]
        return read_line(Line(join_line(words), words), transcript, margin=0)

    return read_pieces


@pytest.mark.parametrize(
    ("pieces", "line", "words"),
    [
        ([("hello", 0, 70), ("you", 72, 110)], "hello you", ["hello", "you"]),  # positions are off
        ([("a", 0, 10), ("cat", 20, 64), ("sat", 70, 110)], "a cat sat", ["a cat", "sat"]),
        ([("東京都大阪府", 0, 110)], "東京都大阪府", ["東京都", "大阪府"]),
        ([("bigcat", 0, 110)], "big cat", ["big", "cat"]),
        ([("ana@b.cd", 0, 110)], "ana@b.cd", ["ana@", "b.cd"]),
        ([("hello", 0, 50)], "hello", ["hello", ""]),
    ],
)
def test_each_word_gets_its_share(read, pieces, line, words):
    result = read([(0, 50), (60, 110)], pieces)
    assert (result.whole.text, [word.text for word in result.words]) == (line, words)


def test_text_far_too_short_for_its_box_is_unread(read):
    result = read([(0, 160), (170, 190)], [("p", 70, 80), ("7", 175, 185)])
    assert [(word.text, word.unread) for word in result.words] == [("", True), ("7", False)]
    assert (result.whole.text, result.whole.unread) == ("7", True)


def test_latin_words_in_a_hebrew_line_keep_their_order(read):
    spans = [(0, 40), (50, 90), (100, 140), (150, 190)]
    pieces = [("שלום", 150, 190), ("New", 50, 90), ("York", 100, 140), ("עולם", 0, 40)]
    assert [word.text for word in read(spans, pieces).words] == [text for text, *_ in pieces]


@given(st.text("ab ", max_size=30), st.integers(1, 6))
def test_no_letter_is_lost_doubled_or_moved(read, text, count):
    spans = [(40 * index, 40 * index + 30) for index in range(count)]
    result = read(spans, [(text, 0, spans[-1][1])])
    assert result.whole.text == " ".join(word.text for word in result.words if word.text)
    assert "".join(word.text for word in result.words).replace(" ", "") == text.replace(" ", "")
