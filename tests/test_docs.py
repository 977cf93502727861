"""The manual's commands and snippets run, and its links and config table are true."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from shutil import copy, copytree

import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "datasets/README.md"])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHORTER = {
    "--minutes 10": "--minutes 0.01",
    "SOLVER.MAX_ITER 2000": "SOLVER.MAX_ITER 1 SOLVER.IMS_PER_BATCH 2",
}
PLAIN = ("README.md", "detecting.md")  # whose examples must run without PyTorch
SET_UP = re.compile(r"^(pip|make) .*", re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[] if page.name in PLAIN else pytest.mark.training, id=page.name)
        for page in PAGES
        if BLOCK.search(page.read_text("utf-8"))
    ],
)
def test_commands_and_snippets_run(page, own_data, program, tmp_path):
    if page.name == "reading.md":
        program("tesseract")
    copy(own_data[0], tmp_path)
    copytree(own_data[1], tmp_path / "images")
    copy(own_data[1] / "0.png", tmp_path / "sign.png")
    first, second = (Image.open(own_data[1] / name) for name in ("0.png", "1.png"))
    first.save(tmp_path / "scan.pdf", save_all=True, append_images=[second], resolution=200)
    for name in ("configs", "text_det2", "train_net.py"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        for long, short in SHORTER.items():
            code = code.replace(long, short)
        (tmp_path / "example").write_text(SET_UP.sub("", code), "utf-8")
        command = ["sh", "-e", "example"] if language == "sh" else [sys.executable, "example"]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | path, capture_output=True)
        assert done.returncode == 0, code + done.stderr.decode()[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_config_page_is_what_its_script_writes():
    page = (ROOT / "docs/config.md").read_text("utf-8")
    updated = runpy.run_path(ROOT / "tools/config_docs.py")["updated"]
    assert updated(page.replace("| `0.01` |", "| `stale` |")) == page
