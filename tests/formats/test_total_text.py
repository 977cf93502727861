import pytest

from text_det2.errors import InputError

RECORDS = """x: [[ 1  9
  5]], y: [[1 1 8]], ornt: [u'c'], transcriptions: [u"JOE'S"]
x: [[1 9 5]], y: [[1 1 8]], ornt: [u'h'], transcriptions: [u'[caf\\xe9],']
x: [[4]], y: [[5]], ornt: [u'#'], transcriptions: [u'#']
x: [[1 9 5]], y: [[1 1 8]], ornt: [], transcriptions: [u'no orientation']
"""


def test_records(read, words):
    (record,) = read(RECORDS, "poly_gt_img3.txt")
    assert record.name == "img3"
    assert words(record)[0] == ([1, 1, 9, 1, 5, 8], "JOE'S", False)
    assert [word[1:] for word in words(record)[1:]] == [
        ("[café],", False),
        (None, True),
        ("no orientation", False),
    ]


def test_unequal_axes(read):
    with pytest.raises(InputError, match="line 4: an outline has 2 x but 1 y"):
        read(RECORDS.replace("[[4]]", "[[4 4]]"), "a.txt")
