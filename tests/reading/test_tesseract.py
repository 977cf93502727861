import pytest

from text_det2 import InputError, TextReader, TextResult
from text_det2.reading.recognition import text_of


@pytest.fixture
def tesseract(program):
    program("tesseract")
    return lambda language: TextReader(reader="tesseract", language=language, threads=1)


def test_light_letters_on_a_dark_ground_and_an_empty_box(tesseract, typeset, word):
    found = typeset([(10, 10, ["Fresh", "bread"]), (10, 60, ["Hotel", "24"])])
    lines = [[word(500, 30, 150, 30)], *found.words_by_line]
    result = tesseract(None)(TextResult(255 - found.image, lines))
    assert [word.text for word in result.instances] == ["", "Fresh", "bread", "Hotel", "24"]


def test_a_line_in_which_it_first_finds_nothing_is_read_whole(tesseract, typeset, monkeypatch):
    recogniser = tesseract(None)._recogniser
    run = recogniser._run
    monkeypatch.setattr(
        recogniser, "_run", lambda *a, given: "" if "7" in a else run(*a, given=given)
    )
    (transcript,) = recogniser(typeset([(10, 10, ["Fresh", "bread"])]).crops("line"), False)
    assert "Fresh bread" in text_of(transcript)


def test_russian(tesseract, typeset):
    assert tesseract("ru")(typeset([(10, 10, ["Добро", "пожаловать"])])).text == "Добро пожаловать"


@pytest.mark.parametrize(
    ("language", "words"),
    [("heb", ["שלום", "עולם", "גדול"]), ("ara", ["مرحبا", "بكم", "اليوم"])],
)
def test_lines_and_rows_are_read_from_the_right(tesseract, typeset, language, words):
    result = tesseract(language)(typeset([(10, 10, words[2:]), (300, 10, words[1::-1])]))
    assert result.text == "{} {}\t{}".format(*words)
    assert [word.text for word in result.instances] == words
    lefts = [word.box[0] for word in result.instances]
    assert lefts == sorted(lefts, reverse=True)


def test_a_language_that_is_not_installed(tesseract):
    with pytest.raises(InputError, match=r"no data for 'xyz'.*eng"):
        tesseract("eng+xyz")
