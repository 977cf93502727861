import json
import os

from click.testing import CliRunner

from text_det2.cli.check import check


def run(*arguments):
    return CliRunner().invoke(check, [*map(str, arguments)], catch_exceptions=False)


def test_the_status_says_whether_there_are_faults(tmp_path):
    labels = tmp_path / "gt_[red]1.txt"
    labels.write_text("1,1,9,1,9,5,1,5,word\n")
    clean = run(labels)
    assert clean.exit_code == 0 and "Faults: none" in clean.stdout

    labels.write_text("1,1,9,1,9,5,1,5,word\n1,1,9,5,9,1,1,5,crossed\n")
    faulty = run(labels)
    assert faulty.exit_code == 1 and f"{labels}, line 2: the polygon crosses" in faulty.stdout
    report = json.loads(run(labels, "--json").stdout)
    assert [fault["kind"] for fault in report["faults"]] == ["self-crossing"]
    assert report["counts"]["regions"] == 2


def test_a_name_that_the_pipe_cannot_encode(python, tmp_path):
    (tmp_path / "Label.txt").write_text("看板.jpg\t[]", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    arguments = ["-m", "text_det2", "check", tmp_path, "--images", tmp_path]
    done = python(*arguments, status=1, env=environment, encoding="cp1252")
    assert r"has no picture for '\u770b\u677f.jpg'" in done.stdout


def test_classes(tmp_path):
    shapes = [{"label": name, "points": [[1, 1], [9, 1], [5, 8]]} for name in ("text", "logo")]
    (tmp_path / "a.json").write_text(json.dumps({"shapes": shapes}))
    assert "--classes text" in run(tmp_path).stdout
    report = json.loads(run(tmp_path, "--classes", "text", "--json").stdout)
    assert (report["faults"], report["counts"]["regions"]) == ([], 1)
