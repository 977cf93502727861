import numpy as np
import pytest

from text_det2 import InputError, TextResult
from text_det2.reading.matching import compile_pattern, matching_words
from text_det2.reading.result import ReadInstance, ReadResult

ADDRESS = r"[\w.]+@\w+\.\w+"


@pytest.mark.parametrize(
    ("pattern", "page", "hidden"),
    [
        (ADDRESS, "Write to ana@shop.example, or call", "ana@shop.example,"),
        (ADDRESS, "to ana|@shop|.example now", "ana @shop .example"),
        (ADDRESS, "to ana @ shop. example now", "ana @ shop. example"),
        (ADDRESS, "to john. smith@shop.example now", "john. smith@shop.example"),
        (ADDRESS, "to ana＠shop.example now", "ana＠shop.example"),
        ("Jane Doe", "Dear JANE\nDoe and John Doe", "JANE Doe"),
        (r"\d{3} \d{4}", "call 555 O1l7 today", "555 O1l7"),
        (r"\+\d\d \d{3} \d{4}", "call +73 555 01 84 today", "+73 555 01 84"),
        (r"sk_live_\w{8,}", "key sk live a1b2c3d4 ends", "sk live a1b2c3d4"),
        (r"AKIA\w{4,}", "key AKIA12AB\n3C4D ends", "AKIA12AB 3C4D"),
        (r"sk_live_\w{4,}", "key sk_ live _D8IK45 lVCu ends", "sk_ live _D8IK45 lVCu"),
        (r"^total \d+$", "subtotal 4\ntotal 12\ntotal due", "total 12"),
        (r"\s\d\s", "a 1 c", "1"),
        (r"\d*", "day 42", "42"),
    ],
)
def test_what_a_pattern_hides(word, pattern, page, hidden):
    """A bar parts two boxes that were read with no space between them."""

    def read(text):
        return ReadInstance.at(word(9, 9, 9, 9), text, 1.0, False)

    lines = page.split("\n")
    words = [[*map(read, line.replace("|", " ").split())] for line in lines]
    found = TextResult(np.zeros((9, 9, 3), np.uint8), [])
    result = ReadResult(found, [read(line.replace("|", "")) for line in lines], words)
    matched = matching_words(result, [compile_pattern(pattern)])
    assert " ".join(word.text for word in result.instances if word in matched) == hidden


def test_a_match_wraps_to_the_line_below_whatever_comes_between_in_order(word):
    places = [("555", 300, 20), ("Menu", 40, 35), ("0123", 300, 50)]
    lines = [ReadInstance.at(word(x, y, 60, 20), text, 1.0, False) for text, x, y in places]
    result = ReadResult(TextResult(np.zeros((9, 9, 3), np.uint8), []), lines, [[w] for w in lines])
    assert matching_words(result, [compile_pattern(r"\d{3} \d{4}")]) == {lines[0], lines[2]}


@pytest.mark.parametrize("pattern", ["", "*@shop"])
def test_a_useless_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="regular expression"):
        compile_pattern(pattern)
