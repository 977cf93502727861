import pickle
import sys
from dataclasses import replace

import numpy as np
import pytest

from text_det2 import InputError, TextReader, TextResult
from text_det2.errors import MissingPackageError
from text_det2.reading.rapidocr import RapidOcr
from text_det2.reading.recognition import confidence_of, text_of


def texts(instances):
    return [instance.text for instance in instances]


def test_words_and_lines_carry_their_text(reader, sign):
    image, boxes = sign(320, 110, [("Fresh", 14, 10, 30), ("bread", 98, 10, 30)])
    result = pickle.loads(pickle.dumps(reader))(image)
    assert (result.text, texts(result.lines)) == ("Fresh bread", ["Fresh bread"])
    assert texts(result.instances) == ["Fresh", "bread"]
    assert np.abs([word.box for word in result.instances] - boxes).max() < 9
    assert all(word.confidence > 0.9 for word in result.instances)
    assert not result.unread


def test_a_batch_goes_on_after_a_bad_picture(reader, own_data):
    first, error, blank = reader.map([own_data[1] / "1.png", b"no picture", own_data[1] / "4.png"])
    assert (first.text, blank.text, blank.lines) == ("Exit\n24", "", [])
    assert isinstance(error, InputError)


def test_narrow_and_double_letters_survive_and_a_row_stays_together(reader, typeset):
    words = ["I", "still", "fill", "little", "illicit", "tills"]
    found = typeset([(10, 10, words), (10, 60, ["Milk"]), (400, 60, ["1.20"])])
    result = reader(found)
    assert result.text == "I still fill little illicit tills\nMilk\t1.20"
    assert texts(result.words_by_line[0]) == words


def test_a_line_that_was_found_upside_down_is_turned(reader, typeset):
    found = typeset([(10, 10, ["Fresh", "bread", "today"])])
    quads = [np.roll((640, 120) - word.quad, 2, axis=0) for word in found.instances]
    words = [replace(found.instances[0], polygon=quad, quad=quad) for quad in quads[::-1]]
    result = reader(TextResult(found.image[::-1, ::-1].copy(), [words]))
    assert texts(result.instances) == ["Fresh", "bread", "today"]
    assert result.instances[0].quad[0].tolist() == [630, 107]


def test_a_line_that_reads_badly_is_read_word_by_word(reader, typeset, monkeypatch):
    def only_words(crops, is_retry):
        words = [crop for crop in crops if crop.shape[1] < 3 * len(crop)]
        return recogniser(crops, is_retry) if len(words) == len(crops) else [[] for _ in crops]

    recogniser, only_words.sure = reader._recogniser, 0.9
    monkeypatch.setattr(reader, "_recogniser", only_words)
    assert reader(typeset([(10, 10, ["Fresh", "bread", "today"])])).text == "Fresh bread today"


def test_a_script_that_it_lacks_is_unread(reader, typeset):
    result = reader(typeset([(10, 10, ["Щедрый", "жилец"]), (10, 60, ["Welcome"])]))
    assert [word.unread for word in result.instances] == [True, True, False]
    assert (result.text, [line.unread for line in result.lines]) == ("Welcome", [True, False])


def test_doubtful_boxes_stay_only_if_they_read_well(reader, typeset, word, monkeypatch):
    found = typeset([(10, 10, ["Exit"])])
    lines = [[replace(found.instances[0], score=0.5)], [word(300, 80, 90, 30, score=0.5)]]
    found = TextResult(found.image, [*lines, [word(500, 80, 90, 30)]])
    assert [w.unread for w in reader(found).instances] == [False, True, True]  # a caller's all stay
    monkeypatch.setattr(reader, "detector", lambda image, bgr: found)
    assert [(w.text, w.score) for w in reader(found.image).instances] == [("Exit", 0.5), ("", 0.9)]


def test_a_callers_words_may_come_from_the_right_but_not_from_outside(reader, typeset, word):
    found = typeset([(10, 10, ["Fresh", "bread"])])
    result = reader(TextResult(found.image, [found.instances[::-1]]))
    assert [(w.text, w.box[0] == 10) for w in result.instances] == [
        ("Fresh", True),
        ("bread", False),
    ]
    with pytest.raises(InputError, match="no area inside"):
        reader(TextResult(found.image, [[word(-100, 20, 50, 20)]]))


def test_a_threshold_that_is_given_is_the_detectors():
    assert TextReader(threshold=0.9, threads=1).detector.threshold == 0.9


def test_a_very_long_line_is_cut_at_spaces(typeset):
    found, widths = typeset([(10, 10, ["minimum"] * 70)], (10_000, 60)), []

    def count_words(crops):
        widths.extend(crop.shape[1] / len(crop) for crop in crops)
        assert all(crop[:, [0, -1]].min() > 200 for crop in crops)
        return ["minimum " * round(crop.shape[1] / found.lines[0].box[2] * 70) for crop in crops]

    assert texts(TextReader(reader=count_words, threads=1)(found).instances) == ["minimum"] * 70
    assert max(widths) <= 80


def test_a_users_function(typeset):
    found = typeset([(10, 10, ["one", "two"]), (10, 60, ["three"])])
    result = TextReader(reader=lambda crops: ["uno\n dos", ("tres", 0.75)], threads=1)(found)
    assert [(w.text, w.confidence) for w in result.instances] == [
        ("uno", 1),
        ("dos", 1),
        ("tres", 0.75),
    ]
    with pytest.raises(TypeError, match="one for each crop"):
        TextReader(reader=lambda crops: "ab", threads=1)(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "eng+rus"}, "cannot read 'rus'.*tesseract"),
        ({"language": "ko"}, "cannot read 'kor'"),
        ({"reader": "easyocr"}, "must be 'rapidocr'"),
        ({"reader": list, "language": "eng"}, "your own reader"),
    ],
)
def test_what_cannot_be_read_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        TextReader(threads=1, **options)


def test_missing_readers_say_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(MissingPackageError, match=r"pip install '\.\[read\]'"):
        TextReader(threads=1)
    with pytest.raises(MissingPackageError, match="apt install tesseract-ocr"):
        TextReader(reader="tesseract", threads=1)


def test_a_page_of_narrow_print_is_read_right_and_mostly_once(reader, typeset, monkeypatch):
    words = ["little", "still", "fill", "their", "list", "is", "all", "in", "it", "first"]
    rows = [(words[n % 10 :] + words)[:8] for n in range(24)]
    found = typeset([(10, 10 + 40 * n, row) for n, row in enumerate(rows)], (640, 980))
    recogniser, jobs = reader._recogniser, []
    read = recogniser._read
    monkeypatch.setattr(recogniser, "_read", lambda some: jobs.extend(some.values()) or read(some))
    assert reader(found).text.splitlines() == [" ".join(row) for row in rows]
    assert len(jobs) < 1.3 * len(rows)
    assert sum(job.height < 48 and job.stretch > 1 for job in jobs) > 0.8 * len(rows)


def test_the_quickened_network_agrees_with_the_original(typeset):
    crops = typeset([(10, 10, ["Invoice", "No.", "80415"]), (10, 60, ["Total", "$37.90"])]).crops
    quick, exact = (RapidOcr([], "cpu", 1, mode)(crops("line"), False) for mode in (True, False))
    assert [*map(text_of, quick)] == [*map(text_of, exact)] == ["Invoice No. 80415", "Total $37.90"]
    assert [*map(confidence_of, quick)] == pytest.approx([*map(confidence_of, exact)], abs=0.02)
