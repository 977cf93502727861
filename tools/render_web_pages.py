"""Renders DATASETS/web_pages: screenshots of restyled manuals and made-up applications.

Needs playwright, chromium on PATH, the fonts that web_layouts.py names, apt-get and dpkg.
"""

import base64
import functools
import html
import json
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from page_sets import Page, parse_arguments, unpack, write_set
from page_words import Glyph, group_words, label_word, shrink_to_ink, text_ink, unlabelled_ink
from playwright.sync_api import BrowserContext, sync_playwright
from web_layouts import Application, style_sheet

from text_det2.formats import Region

# Package, its documents, their language, and how many pictures to make of them.
TRAINING = (
    ("apache2-doc", "manual/en/mod/*.html", "en", 90),
    ("apache2-doc", "manual/fr/mod/*.html", "fr", 25),
    ("aptitude-doc-ja", "*.html", "ja", 25),
    ("aptitude-doc-ru", "*.html", "ru", 45),
    ("debian-history", "*.ko.html", "ko", 20),
    ("debian-reference-de", "ch*.html", "de", 25),
    ("debian-reference-en", "ch*.html", "en", 60),
    ("debian-reference-ja", "ch*.html", "ja", 45),
    ("debian-reference-zh-cn", "ch*.html", "zh", 50),
    ("debian-reference-zh-tw", "ch*.html", "zh", 15),
    ("git-doc", "git-*.html", "en", 60),
)
HELD_OUT = (
    ("apache2-doc", "manual/ko/howto/*.html", "ko", 2),
    ("debian-history", "*.es.html", "es", 4),
    ("debian-history", "*.ru.html", "ru", 5),
    ("debmake-doc", "ch*.zh-cn.html", "zh", 6),
    ("developers-reference", "*.html", "en", 16),
    ("developers-reference-ja", "*.html", "ja", 7),
)
SCRIPTS = {"ja": "[ぁ-ん]", "zh": "[一-鿿]", "ko": "[가-힣]", "ru": "[а-я]"}
# Width and height in CSS pixels, and the device's scale.
SCREENS = (
    (1280, 720, 1), (1280, 720, 1), (1366, 768, 1), (1280, 800, 1), (1024, 768, 1),
    (1440, 900, 1), (720, 450, 2), (390, 830, 2), (360, 740, 2), (412, 900, 1),
)  # fmt: skip
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
FLAGS += ["--disable-component-update", "--no-first-run"]


@functools.cache
def read_document(path: Path, language: str) -> tuple[str, list[str]]:
    """The HTML, and those of its paragraphs that are in the language."""
    source = path.read_text("euc-kr" if "ko" in path.parts[-3:] else "utf-8", errors="replace")
    paragraphs = (
        " ".join(html.unescape(re.sub("<[^>]*>", "", paragraph)).split())
        for paragraph in re.findall(r"<p[ >].*?</p>", source, re.DOTALL)
    )
    script = re.compile(SCRIPTS.get(language, "[a-z]"))
    return source, [text for text in paragraphs if len(script.findall(text)) > len(text) / 4]


class Tab:
    def __init__(self, context: BrowserContext) -> None:
        context.route("**/*", lambda route: route.abort())
        self.page = context.new_page()
        self.page.set_content("<!doctype html>")
        self.devtools = context.new_cdp_session(self.page)
        self.script = Path(__file__).with_name("web_glyphs.js").read_text("utf-8")

    def screenshot(self) -> np.ndarray:
        reply = self.devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})
        png = np.frombuffer(base64.b64decode(reply["data"]), np.uint8)
        return np.asarray(cv2.imdecode(png, cv2.IMREAD_COLOR_RGB))

    def render(
        self, content: dict[str, object], width: int, height: int, scale: int
    ) -> tuple[np.ndarray, list[Region]] | None:
        """None if the page is nearly blank, or shows text that has no label."""
        screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.devtools.send("Emulation.setDeviceMetricsOverride", screen)
        measured = json.loads(self.page.evaluate(self.script, content))
        picture = self.screenshot()
        self.page.add_style_tag(content="*{-webkit-text-fill-color:transparent}")
        ink = text_ink(picture, self.screenshot())
        glyphs = []
        for text, *boxes, em, after_space, vertical, is_cut in measured:
            cell, bounds = (tuple(scale * value for value in box) for box in boxes)
            if vertical:  # a canvas measures only level text
                bounds = shrink_to_ink(bounds, ink) or bounds
            glyphs.append(Glyph(text, cell, bounds, em * scale, after_space, vertical, is_cut))
        regions = [r for word in group_words(glyphs) if (r := label_word(word, ink, scale))]
        if sum(not region.ignore for region in regions) < 5 or unlabelled_ink(ink, regions) > 25:
            return None
        return picture, regions


def random_page(
    tab: Tab, chance: random.Random, paths: list[Path], language: str, held_out: bool
) -> Page | None:
    source, prose = read_document(chance.choice(paths), language)
    if len(prose) < 8:
        return None
    width, height, scale = chance.choice(SCREENS)
    sizes = (10, 11, 12, 12, 13, 13, 14, 14, 15, 16, 16, 18, 20, 24)
    size = chance.choice([size for size in sizes if size <= 16 or width > 800])
    is_manual = chance.random() < 0.4
    columns = chance.choice((1, 1, 1, 2)) if width > 800 else 1
    layout = f"columns:{columns};column-fill:auto;height:100vh" if columns > 1 else ""
    article = f"<article style={layout}></article>" if is_manual else None
    content: dict[str, object] = {
        "style": style_sheet(chance, language, size),
        "body": Application(chance, language, prose).screen(width < 800, article),
        "language": language,
        "document": source if is_manual else "",
        "start": chance.random(),
    }
    labelled = tab.render(content, width, height, scale)
    name = f"{'manual' if is_manual else 'application'}_{language}"
    return Page(name, *labelled, held_out) if labelled else None


def all_pages(tab: Tab, packages: Path, seed: int) -> Iterator[Page]:
    for held_out, sources in ((True, HELD_OUT), (False, TRAINING)):
        for package, pattern, language, count in sources:
            chance = random.Random(f"{seed} {package} {pattern}")
            paths = sorted(unpack(package, packages).rglob(pattern))
            paths = [path for path in paths if not path.is_symlink()]
            for _ in range(10 * count):
                if page := random_page(tab, chance, paths, language, held_out):
                    yield page
                    if not (count := count - 1):
                        break
            else:
                print(f"{package} {pattern}: {count} pictures short", flush=True)


def main() -> None:
    arguments = parse_arguments(__doc__)
    if not (chromium := shutil.which("chromium")):
        raise SystemExit("chromium is not on PATH")
    cv2.setNumThreads(1)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        tab = Tab(browser.new_context(no_viewport=True, offline=True))
        pages = all_pages(tab, arguments.packages, arguments.seed)
        write_set(pages, arguments.datasets / "web_pages")


if __name__ == "__main__":
    main()
