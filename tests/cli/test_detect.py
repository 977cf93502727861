import json
import shutil
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from text_det2.cli import app
from text_det2.formats import read_labels, write_labels


@pytest.fixture
def command(python):
    return partial(python, "-m", "text_det2")


def test_a_folder_with_a_bad_picture(command, own_data, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    whole = (own_data[1] / "0.png").read_bytes()
    for name, data in {"a.png": whole, "b.png": whole[:300], "c é.PNG": whole}.items():
        (folder / name).write_bytes(data)
    options = ["--output", tmp_path / "out", "--draw", "--crops", "--format", "coco"]
    for _ in range(2):  # the second run replaces the first's files
        done = command("detect", folder, *options, status=1)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [r["image"] for r in records] == [str(folder / "a.png"), str(folder / "c é.PNG")]
    assert done.stderr.count("error:") == 1
    assert "b.png" in done.stderr
    assert list(records[0]) == ["image", "page", "orientation", "width", "height", "instances"]
    assert [list(text) for text in records[0]["instances"]] == [
        ["polygon", "quad", "score", "crop"]
    ] * 2
    assert Image.open(records[0]["instances"][0]["crop"]).width > 50
    assert Image.open(tmp_path / "out/drawings/a.jpg").size == (192, 128)
    assert [len(r.regions) for r in read_labels(tmp_path / "out/coco")] == [2, 2]


def test_detections_can_be_scored_as_they_are(command, own_data, tmp_path):
    command("detect", own_data[1], "--output", tmp_path)
    done = command(
        "evaluate", "--gt", own_data[0], "--pred", tmp_path / "detections.jsonl", "--json"
    )
    assert json.loads(done.stdout)["hmean"] > 85


def test_results_can_be_converted_without_their_pictures(command, tmp_path):
    folder, exif = tmp_path / "in", Image.Exif()
    folder.mkdir()
    picture = Image.new("RGB", (96, 64), "white")
    picture.save(folder / "a.jpg")
    exif[0x0112] = 6
    for name in ("b.jpg", "c.png", "d.tif"):
        picture.save(folder / name, exif=exif)
    command("detect", folder, "--output", tmp_path)
    shutil.rmtree(folder)
    records = read_labels(tmp_path / "detections.jsonl")
    assert [(r.orientation, r.width) for r in records] == [(1, 96)] + [(6, 64)] * 3
    stored = read_labels(write_labels(records, "mmocr", tmp_path / "stored"))
    assert [(r.width, r.height) for r in stored] == [(96, 64)] * 4


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.jpg"], 1, "absent.jpg: No such file"),
        (["a.jpg", "--model", "absent"], 1, "absent is no folder"),
        (["a.jpg", "--device", "tpu"], 1, "cpu, cuda or cuda:N"),
        (["a.jpg", "--maps"], 2, "needs --draw"),
        (["a.jpg", "--draw"], 2, "need --output"),
    ],
)
def test_mistakes_give_a_message(command, arguments, status, message):
    done = command("detect", *arguments, status=status)
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("side", "message"), [(15_800, "truncated"), (15_900, "limit of 250")])
def test_the_limit_on_pixels_is_applied_before_decoding(command, tmp_path, side, message):
    (tmp_path / "header_only.pbm").write_text(f"P4 {side} {side} ")
    errors = command("detect", tmp_path / "header_only.pbm", status=1).stderr
    assert message in errors
    assert "Warning" not in errors


def test_a_cascade_draws_its_blocks_and_centre_lines(command, own_data, tmp_path):
    options = [own_data[1] / "0.png", "--output", tmp_path, "--draw", "--maps"]
    assert "needs a cascade" in command("detect", *options, status=2).stderr
    command("detect", *options, "--model", "cascade")
    red, _, blue = np.asarray(Image.open(tmp_path / "maps/0.jpg")).astype(int).transpose(2, 0, 1)
    lines, blocks = (red > blue + 150).mean(), (blue > red + 80).mean()
    assert 0.02 < lines < blocks < 0.4


def test_a_users_own_folder_of_drawings_is_left_alone(command, own_data, tmp_path):
    (tmp_path / "drawings").mkdir()
    (tmp_path / "drawings/0.jpg").write_text("mine")
    command("detect", own_data[1], "--output", tmp_path, "--draw", status=1)
    assert (tmp_path / "drawings/0.jpg").read_text() == "mine"


def test_synth_writes_readable_labels_once(command, tmp_path):
    command("synth", "--output", tmp_path, "--count", 3)
    records = read_labels(tmp_path / "labels.json", tmp_path / "images")
    assert [bool(record.regions) for record in records] == [True] * 3
    assert "already" in command("synth", "--output", tmp_path, "--count", 1, status=1).stderr


def test_labels_are_replaced_until_someone_corrects_them(command, own_data, tmp_path):
    options = ["--output", tmp_path, "--format", "labelme"]
    command("detect", own_data[1], *options)
    command("detect", own_data[1] / "0.png", *options)
    (path,) = (tmp_path / "labelme").iterdir()
    assert '"quad"' not in path.read_text()  # it would outlive a moved outline
    path.write_text(corrected := path.read_text().replace('"label": "text"', '"label": "OPEN"'))
    assert "would be lost" in command("detect", own_data[1], *options, status=1).stderr
    assert path.read_text() == corrected


@pytest.mark.skipif(sys.platform == "win32", reason="the signals are POSIX's")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "closed pipe"])
def test_a_stopped_run_ends_quietly_with_whole_lines(stop, own_data, repository, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number in range(1000):  # more output than a pipe holds
        (folder / f"{number}.png").symlink_to(own_data[1] / "0.png")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/detections.jsonl").write_text("earlier")
    with subprocess.Popen(
        [sys.executable, "-m", "text_det2", "detect", folder, "--output", tmp_path / "out"],
        cwd=repository,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A job in the background inherits an ignored SIGINT.
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as run:
        printed = run.stdout.readline()
        if stop != "closed pipe":
            run.send_signal(signal.Signals[stop])
            printed += run.stdout.read()
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode != 0
    assert (tmp_path / "out/detections.jsonl").read_text() == "earlier"
    finished = (tmp_path / "out/detections.partial.jsonl").read_bytes()
    assert finished.startswith(printed)
    assert 0 < len([json.loads(line) for line in finished.splitlines()]) < 1000


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_run_that_read_nothing_replaces_nothing(command, own_data, tmp_path):
    options = ["--output", tmp_path, "--format", "coco", "--crops"]
    command("detect", own_data[1] / "0.png", *options)
    before = contents(tmp_path)
    done = command("detect", "mistyped.png", own_data[0], *options, "--draw", status=1)
    assert contents(tmp_path) == before
    assert "Saved" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the limit is POSIX's")
def test_a_full_disk_spares_the_earlier_results(command, own_data, tmp_path):
    import resource

    options = ["--output", tmp_path, "--format", "coco", "--crops", "--draw"]
    command("detect", own_data[1] / "0.png", *options)
    before = contents(tmp_path)
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    done = command("detect", own_data[1], *options, status=1, preexec_fn=no_room)
    assert "cannot write" in done.stderr
    assert "Traceback" not in done.stderr
    assert contents(tmp_path) == before


def test_every_page_gets_a_line_and_outputs_of_its_own(command, own_data, tmp_path):
    (folder := tmp_path / "in").mkdir()
    first, second = (Image.open(own_data[1] / name) for name in ("0.png", "1.png"))
    first.save(folder / "a.tif", save_all=True, append_images=[second])
    first.save(folder / "a.pdf", save_all=True, append_images=[second], resolution=200)
    (folder / "a0.pdf").write_bytes((folder / "a.pdf").read_bytes()[:600])
    shutil.copy(own_data[1] / "0.png", folder / "b.png")
    (folder / "notes.docx").touch()
    done = command("detect", folder, "--output", tmp_path / "out", "--draw", status=1)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    places = [(r["image"].rpartition(".")[2], r["page"]) for r in records]
    assert places == [("pdf", 0), ("pdf", 1), ("tif", 0), ("tif", 1), ("png", 0)]
    assert all(record["instances"] for record in records)
    assert "a0.pdf: the PDF is damaged" in done.stderr
    assert "left out 1 other file (.docx)" in done.stderr
    drawings = {path.stem for path in (tmp_path / "out/drawings").glob("*.jpg")}
    assert drawings == {"a_page0", "a_page1", "a_page0~2", "a_page1~2", "b"}
    assert (tmp_path / "out/detections.jsonl").read_text() == done.stdout
    assert not (tmp_path / "out/detections.partial.jsonl").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/stdin")
def test_a_picture_from_a_pipe(command, own_data):
    done = command("detect", "/dev/stdin", input=(own_data[1] / "0.png").read_bytes(), text=False)
    assert json.loads(done.stdout)["width"] == 192


SHORT_OF_MEMORY = """
from text_det2.cli import main
from text_det2.runtime import detector, result

def failing(function, width):
    def call(*arguments, **options):
        if any(getattr(a, "shape", ())[1:] == (width, 3) for a in arguments):
            raise MemoryError
        return function(*arguments, **options)
    return call

detector.find_words = failing(detector.find_words, 50)
result.draw_outlines = failing(result.draw_outlines, 60)
main()
"""


def test_a_lack_of_memory_costs_one_picture(python, tmp_path):
    paths = [tmp_path / f"{width}.png" for width in (50, 60, 70)]
    for path in paths:
        Image.new("RGB", (int(path.stem), 40)).save(path)
    done = python("-c", SHORT_OF_MEMORY, "detect", *paths, "--output", tmp_path, "--draw", status=1)
    assert [json.loads(line)["width"] for line in done.stdout.splitlines()] == [60, 70]
    assert done.stderr.count("not enough memory") == 2
    assert [path.name for path in tmp_path.glob("drawings/*.jpg")] == ["70.jpg"]


@pytest.mark.parametrize("option", ["--threshold=nan", "--every=nan", "--every=inf", "--size=8"])
def test_a_number_out_of_range_is_a_wrong_call(option):
    done = CliRunner().invoke(app, ["detect", "absent.png", option])
    assert done.exit_code == 2 and option.split("=")[0] in done.stderr
