import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from text_det2 import InputError, TextDetector
from text_det2.cli import app
from text_det2.pictures import open_document, read_header
from text_det2.pictures.images import Page, read_image

CODECS = {"mp4": "mp4v", "avi": "MJPG", "mkv": "MJPG"}


@pytest.fixture
def film(tmp_path, sign):
    """Three seconds at 10 frames each, with a word for each second. A red bar counts the frames."""

    def write(suffix="mp4"):
        path = tmp_path / f"film.{suffix}"
        writer = cv2.VideoWriter(path, cv2.VideoWriter_fourcc(*CODECS[suffix]), 10, (192, 128))
        for number in range(30):
            word = ["OPEN", "Hotel", "Exit"][number // 10]
            frame = np.array(sign(192, 128, [(word, 20, 20, 36)])[0])
            frame[96:, : 6 * number] = 255, 0, 0
            writer.write(frame[..., ::-1])
        writer.release()
        return path

    return write


def number_of(pixels):
    return round(((pixels[112, :, 0] > 128) & (pixels[112, :, 2] < 128)).sum() / 6)


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("as_bytes", [False, True])
def test_the_first_frame_of_each_span_comes_with_its_time(film, suffix, as_bytes):
    path = film(suffix)
    with open_document(path.read_bytes() if as_bytes else path) as video:
        frames = [(f.number, f.time, number_of(f.pixels)) for f in video.frames(0.75)]
    assert frames == [(0, 0, 0), (8, 0.8, 8), (15, 1.5, 15), (23, 2.3, 23)]


def test_a_frame_is_a_page(film):
    path = film()
    assert number_of(read_image(Page(path, 17))) == 17
    assert read_header(path, 17) == (192, 128, 1)
    with open_document(path) as video:
        assert [frame.number for frame in video.frames()] == list(range(video.page_count))
        assert number_of(np.asarray(video.decode(4)[0])) == 4


@pytest.mark.parametrize("suffix", ["avi", "mkv"])
def test_a_video_that_is_cut_short_gives_its_frames_and_an_error(film, suffix):
    data = film(suffix).read_bytes()
    *results, (_, error) = TextDetector(threads=1).map_pages([data[: len(data) // 2]], every=1)
    assert [result.time for _, result in results] == [0, 1]
    assert "cut short" in str(error)


def test_a_playlist_is_not_followed(film, tmp_path):
    (playlist := tmp_path / "list.mp4").write_text(f"ffconcat version 1.0\nfile {film().name}\n")
    with pytest.raises(InputError, match="not a picture"):
        read_image(playlist)


def test_each_line_says_its_time(film, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)

    film()
    assert "left out 1 other file (.mp4)" in run("detect", tmp_path).stderr
    records = map(json.loads, run("detect", tmp_path, "--every", 2).stdout.splitlines())
    assert [(r["page"], r["time"], len(r["instances"])) for r in records] == [(0, 0, 1), (20, 2, 1)]
    done = run("read", tmp_path, "--every", 1, "--output", tmp_path, "--format", "csv")
    assert done.stdout == "00:00:00.000\tOPEN\n00:00:01.000\tHotel\n00:00:02.000\tExit\n"
    assert (tmp_path / "csv/film_page20.csv").read_text("utf-8").endswith('"Exit",2.0\n')
