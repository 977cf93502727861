"""What `text-det2 redact` leaves of screenshots, by their pixels and by reading them again.

python benchmarks/redaction.py [--seed N] [--pages N] [--model M] [--keep FOLDER]

Needs playwright, chromium on the PATH and the extra `read`. Each page is shot with and without its
text, and its ink is every pixel that differs. A string leaks if one such pixel is left.
"""

import argparse
import io
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path
from string import ascii_letters, digits

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

PATTERNS = {
    "address": r"[\w.+-]+@[\w-]+\.\w+",
    "key": r"\b(sk_live_|ghp_|AKIA)\w{16,}",
    "telephone": r"\+\d\d \d{3} \d{3} \d{4}",
}
SECRET = [*PATTERNS, "Hebrew"]  # the recogniser lacks that script
KINDS = [*SECRET, "digit", "small print", "word"]
WORDS = """account billing team the of a invoice settings renew export members to usage and region
backup is project owner last seen in storage plan quarterly I report for access pending""".split()  # noqa: SIM905
NAMES = "ana li j.okafor m_rossi will.hill kim+tax o.berg p.iyer lena99 t-ito".split()  # noqa: SIM905
FONTS = ["Roboto", "Open Sans", "Lato", "Liberation Sans", "Noto Sans", "DejaVu Sans", "serif"]
MONOSPACE = ["DejaVu Sans Mono", "Liberation Mono"]
# The ground, a panel, the text, grey text, links and rules.
THEMES = {
    "light": ("#fff", "#f3f4f6", "#1f2328", "#9aa0a6", "#0969da", "#d0d7de"),
    "dark": ("#0d1117", "#1c2128", "#e6edf3", "#656c76", "#4493f8", "#30363d"),
}
BOXES = """[...document.querySelectorAll("[data-kind]")].map(string => [string.dataset.kind,
    [...string.getClientRects()].map(box => [box.left, box.top, box.right, box.bottom])])"""


def application(chance: random.Random, theme: str) -> str:
    ground, panel, text, grey, link, rule = THEMES[theme]
    pick, between = chance.choice, chance.randint

    def string(kind: str, content: object) -> str:
        return f"<span data-kind='{kind}'>{content}</span>"

    def words(least: int, most: int, kind: str = "word") -> str:
        return " ".join(string(kind, pick(WORDS)) for _ in range(between(least, most)))

    def address() -> str:
        return string("address", f"{pick(NAMES)}@{pick(WORDS)}.example")

    def key() -> str:
        letters = "".join(chance.choices(ascii_letters + 2 * digits, k=between(18, 32)))
        tag, prefix = pick(["code", "b", "u"]), pick(["sk_live_", "ghp_", "AKIA"])
        return f"<{tag}>{string('key', prefix + letters)}</{tag}>"

    def telephone() -> str:
        return string(
            "telephone", f"+{between(20, 99)} {between(100, 999)} 555 01{between(10, 99)}"
        )

    def digit() -> str:
        return string("digit", between(0, 9))

    icon = f"<svg width=14 height=14><circle cx=7 cy=7 r=5 fill=none stroke='{grey}' /></svg>"
    menu = "".join(f"<p>{icon} {words(1, 2)}<i>{digit()}</i>" for _ in range(between(4, 8)))
    rows = "".join(
        f"<tr><td>{digit()}<td><{pick(['a href=#', 'span'])}>{address()}</a><td>{key()}"
        f"<td>{digit()}<td><small>{words(1, 2, 'small print')}</small>"
        for _ in range(between(4, 6))
    )
    return f"""<!doctype html><meta charset=utf-8><style>
        body {{ margin: 0; display: flex; background: {ground}; color: {text};
            font: {between(12, 16)}px/{pick([1.25, 1.5])} '{pick(FONTS)}' }}
        nav {{ flex: 0 0 170px; padding: 12px; background: {panel}; height: 100vh }}
        main {{ padding: 0 24px }} a {{ color: {link} }} b {{ font-weight: {pick([400, 700])} }}
        i {{ float: right; font: 11px/18px sans-serif; width: 18px; text-align: center;
            border-radius: 9px; color: #fff; background: {pick([link, "#d1242f", grey])} }}
        code {{ font: 0.9em '{pick(MONOSPACE)}'; background: {panel}; padding: 2px 4px }}
        table {{ border-collapse: collapse; width: 100% }}
        td {{ border: solid {rule}; border-width: 1px {between(0, 1)}px;
            padding: {between(3, 9)}px }}
        small {{ color: {grey}; font-size: {between(9, 11)}px }}
        kbd {{ font: inherit; border: 1px solid {rule}; border-radius: 6px; padding: 6px 10px }}
        h2 {{ padding: 12px; color: #fff; background: linear-gradient(100deg, #6639ba, #bf3989) }}
        </style><nav>{menu}</nav><main><h2>{words(2, 4)}</h2>
        <p>{words(6, 14)} {address()} {words(3, 9)} {telephone()} {words(5, 12)}
        {key()} {words(2, 6)}
        <table>{rows}</table>
        <p style="margin: 24px 0"><kbd>{address()}</kbd> <kbd>{digit()}</kbd>
        <kbd>{telephone()}</kbd>
        <kbd>{string("Hebrew", pick(["דוד לוי", "רחוב הרצל", "שרה כהן"]))}</kbd>
        <p><small>{words(12, 30, "small print")} {address()} {words(3, 8, "small print")}</small>
        <p style="text-align: right"><small>{digit()}</small></main>"""


def shoot(folder: Path, seed: int, pages: int) -> dict[str, list]:
    """Saves the screenshots. Gives, by their names, each string's kind and its ink's (y, x)."""
    chance, strings = random.Random(seed), {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for theme, scale in product(THEMES, (1, 2)):
            size = {"width": 1280, "height": 720}
            tab = browser.new_page(viewport=size, device_scale_factor=scale, offline=True)
            for number in range(pages):
                tab.set_content(application(chance, theme))
                tab.screenshot(path=(path := folder / f"{theme}_{scale}x_{number}.png"))
                inks, shot, strings[path.name] = [], pixels(path), []
                # In two steps, since a string's box may hold a tail from the line above.
                for spans in (",".join(f"[data-kind={kind}]" for kind in SECRET), "span"):
                    tab.add_style_tag(content=spans + "{ -webkit-text-fill-color: transparent }")
                    before, shot = shot, pixels(io.BytesIO(tab.screenshot()))
                    inks.append(np.argwhere((before != shot).any(axis=2)))
                for kind, boxes in tab.evaluate(BOXES):
                    ink = inks[kind not in SECRET]
                    corners = scale * np.reshape(boxes, (-1, 1, 2, 2))[..., ::-1]
                    is_inside = (corners[:, :, 0] - 1 <= ink) & (ink < corners[:, :, 1] + 1)
                    if len(inked := ink[is_inside.all(axis=2).any(axis=0)]):
                        strings[path.name].append((kind, tuple(inked.T)))
    return strings


def pixels(path: Path | io.BytesIO) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB"))


def run(*arguments: object) -> str:
    command = [sys.executable, "-m", "text_det2", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def report(title: str, output: Path, strings: dict[str, list], hidden: list[str]) -> None:
    counts, leaks, spared, filled = Counter(), Counter(), Counter(), []
    for name, inks in strings.items():
        is_left = pixels(output / name).any(axis=2)
        filled.append(1 - is_left.mean())
        for kind, ink in inks:
            counts[kind] += 1
            leaks[kind] += is_left[ink].any()
            spared[kind] += is_left[ink].mean() > 0.9
            if kind in hidden and is_left[ink].any():
                print(f"  {name}: {is_left[ink].sum()} pixels of a {kind} at y, x {np.min(ink, 1)}")
    print(f"{title}: {np.mean(filled):.1%} of the area is filled")
    for kind in KINDS:
        outcome = f"{leaks[kind]} leak" if kind in hidden else f"{spared[kind]} stay legible"
        print(f"  {kind}: of {counts[kind]}, {outcome}")


def read_again(folder: Path) -> list[str]:
    records = map(json.loads, run("read", folder, "--json", "--level", "line").splitlines())
    return [line["text"] for record in records for line in record["instances"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4, help="0 to 3 were used for tuning")
    parser.add_argument("--pages", type=int, default=3, help="of each theme and scale")
    parser.add_argument("--model", default="pan")
    parser.add_argument("--keep", type=Path, help="a new folder for the pictures")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        (shots := folder / "shots").mkdir(parents=True)
        strings = shoot(shots, arguments.seed, arguments.pages)
        redact = "redact", shots, "--model", arguments.model, "--output"

        run(*redact, folder / "all")
        report("All text", folder / "all", strings, KINDS)
        texts = [text for text in read_again(folder / "all") if re.search(r"\w", text)]
        print(f"  read again: {len(texts)} lines with a letter or a digit {texts}")

        run(*redact, folder / "match", *(f"--match={pattern}" for pattern in PATTERNS.values()))
        report("--match", folder / "match", strings, SECRET)
        texts = read_again(folder / "match")
        telling = [text for text in texts if re.search(r"@|example|_|AKIA|\d{3}", text)]
        print(f"  read again: of {len(texts)} lines, {len(telling)} show part of a match {telling}")


if __name__ == "__main__":
    main()
