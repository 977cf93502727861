from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from text_det2.formats import check_labels

LINES = """1,1,21,1,21,11,1,11,good
1,20,21,30,21,20,1,30,crossed
5,5,###
30,1,70,1,70,11,30,11,outside
1,1,21,1,21,11,1,11,again
1,2,three,4
1,40,9,40,20,40,flat
"""


def test_every_fault_is_found_in_one_pass(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(50, 60), dtype=np.uint8)
    for name in ("a", "copy", "cut", "unlabelled"):
        Image.fromarray(noise).save(tmp_path / f"{name}.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:900])
    for name, content in {"a": LINES, "copy": "", "cut": "", "lost": ""}.items():
        (tmp_path / f"{name}.txt").write_text(content)

    findings = check_labels(tmp_path, tmp_path)
    assert [(Path(fault.file).name, fault.place, fault.kind) for fault in findings.faults] == [
        ("a.txt", "line 2", "self-crossing"),
        ("a.txt", "line 3", "no area"),
        ("a.txt", "line 4", "outside the picture"),
        ("a.txt", "line 5", "duplicate region"),
        ("a.txt", "line 6", "unreadable label"),
        ("a.txt", "line 7", "no area"),
        ("copy.jpg", "", "duplicate picture"),
        ("cut.jpg", "", "unreadable picture"),
        ("lost.txt", "", "missing picture"),
        ("unlabelled.jpg", "", "picture without labels"),
    ]
    assert (findings.counts["regions"], findings.counts["don't-care regions"]) == (6, 1)
    assert findings.sizes["picture width"] == [60] * 5


def test_the_real_faults_of_total_text(shared):
    folder = shared / "datasets/total_text"
    findings = check_labels(folder / "train_gts", folder / "train_images")
    kinds = Counter(fault.kind for fault in findings.faults)
    assert kinds["no area"] == 10  # the lines of one point
    assert kinds["self-crossing"] and kinds["outside the picture"]
    assert not kinds["unreadable label"]
