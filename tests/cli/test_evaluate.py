import json

import pytest
from click.testing import CliRunner

from text_det2.cli.evaluate import evaluate
from text_det2.errors import InputError
from text_det2.formats import LAYOUTS
from text_det2.metrics import PROTOCOLS

QUAD = [[100, 0], [140, 0], [140, 10], [100, 10]]
LINE = "100,0,140,0,140,10,100,10"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("gt", "res"):
        (tmp_path / folder).mkdir()
    for number in (1, 2):
        (tmp_path / f"gt/gt_img_{number}.txt").write_text(f"{LINE},word")
    word = {"polygon": QUAD[:3], "quad": QUAD, "score": 0.75}
    (tmp_path / "out.jsonl").write_text(json.dumps({"image": "x/img_1.jpg", "instances": [word]}))
    return lambda line: CliRunner().invoke(evaluate, f"--gt gt {line}", catch_exceptions=False)


def test_json_stands_alone_on_standard_output(run, tmp_path):
    result = run("--pred out.jsonl --json --report pages/report.html")
    summary = json.loads(result.stdout)
    assert (summary["precision"], summary["recall"], summary["shape"]) == (100, 50, "quad")
    assert summary["interval"]["recall"] == [0, 100]
    assert "1 of 2 pictures have no result" in result.stderr
    assert "66.67" in (tmp_path / "pages/report.html").read_text(encoding="utf-8")


def test_options_change_the_score(run):
    assert "hmean      66.67" in run("--pred out.jsonl").stdout
    assert "hmean       0.00" in run("--pred out.jsonl --shape polygon").stdout
    assert "hmean       0.00" in run("--pred out.jsonl --threshold 0.8").stdout
    assert "ap         50.00" in run("--pred out.jsonl --protocol iou_ap").stdout


def test_unknown_names_are_an_error_and_not_a_zero(run, tmp_path):
    (tmp_path / "res/res_photo_1.txt").write_text(LINE)
    with pytest.raises(InputError, match="match no ground truth"):
        run("--pred res")


def test_y_before_x_is_noticed(run, tmp_path):
    (tmp_path / "res/img_1.txt").write_text("0,100,0,140,10,140,10,100")
    with pytest.raises(InputError, match="--pred-layout yx"):
        run("--pred res")
    assert "hmean      66.67" in run("--pred res --pred-layout yx").stdout


@pytest.mark.parametrize(
    "option", ["--protocol voc", "--shape box", "--threshold nan", "--report out.jsonl"]
)
def test_wrong_calls(run, option):
    assert run(f"--pred out.jsonl {option}").exit_code == 2


def test_the_help_names_every_choice(run):
    assert {*PROTOCOLS, *LAYOUTS} <= {word.strip(".,") for word in run("--help").stdout.split()}


def test_each_further_result_is_compared_with_the_first(run, tmp_path):
    for number in (1, 2):
        (tmp_path / f"res/res_img_{number}.txt").write_text(LINE)
    both = json.loads(run("--pred out.jsonl --pred res --json --report r.html").stdout)
    assert [(r["pred"], r["recall"]) for r in both["results"]] == [("out.jsonl", 50), ("res", 100)]
    assert [(d["baseline"], d["recall"]) for d in both["differences"]] == [("out.jsonl", 50)]
    assert "+33.33" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "recall    -50.00" in run("--pred res --pred out.jsonl").stdout


def test_words_against_lines_are_noticed_and_joined(run, tmp_path):
    (tmp_path / "res/res_img_1.txt").write_text("100,0,118,10\n122,0,140,10")
    assert "add --level line" in run("--pred res").stderr
    joined = run("--pred res --level line")
    assert "hmean      66.67" in joined.stdout and "--level" not in joined.stderr
