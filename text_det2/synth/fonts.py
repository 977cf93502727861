"""The installed fonts, and which characters each can draw."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from PIL import ImageFont, features

from .chance import Rng, pick, pick_by_share
from .scripts import LATIN, SCRIPTS, Script

BUILT_IN = ""  # Pillow's own Latin font, which is there when no other is

SYSTEM_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts", "C:/Windows/Fonts"),
)
# Such fonts put pictures, or nothing legible, where the letters are.
_NOT_LETTERS = re.compile("symbol|ding|math|emoji|music|icon|braille|hairline|d050000|dseg", re.I)
# Styles, as patterns for a family's name.
BODY_TEXT = "serif|sans|mono|times|courier|arial|helvetica|roboto|lato|gothic"
MONOSPACED = "mono|courier|consol|coding|ocr"
HANDWRITING = "hand|script|breip|comic|domestic|^ar pl|kaiti"
_EMPHASIS = re.compile("bold|italic|oblique|black|heavy|light|thin", re.I)
_REGULAR_SHARE = 0.65  # most of a family's faces are bold or slanted, and most print is neither
_NO_CHARACTER = "\uffff"
_UNSPACED_FAVOUR = 9  # most long runs of text are Chinese or Japanese


@lru_cache(maxsize=128)
def load_font(
    path: str, size: int, layout: ImageFont.Layout | None = None
) -> ImageFont.FreeTypeFont:
    font = (
        ImageFont.truetype(path, size, layout_engine=layout)
        if path
        else ImageFont.load_default(size)
    )
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


@lru_cache(maxsize=200_000)
def _glyph(path: str, character: str) -> int | None:
    """A hash of a character's picture, or None if it is blank."""
    # Shaping would put a dotted circle before a lone mark, and hide that the mark is missing.
    pixels = bytes(load_font(path, 16, ImageFont.Layout.BASIC).getmask(character))
    return hash(pixels) if any(pixels) else None


def can_draw(path: str, text: str) -> bool:
    """Whether no character of `text` would come out as a blank or as the missing-glyph box."""
    return all(_glyph(path, c) not in (None, _glyph(path, _NO_CHARACTER)) for c in text)


class Fonts:
    """The fonts under some folders, by script and family."""

    def __init__(self, folders: Sequence[str | Path] = SYSTEM_FOLDERS) -> None:
        scripts = [s for s in SCRIPTS if not s.needs_shaping or features.check("raqm")]
        found: dict[Script, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        found[LATIN]["built-in"].append(BUILT_IN)
        for path in sorted(str(p) for f in folders for p in Path(f).expanduser().rglob("*")):
            if path.lower().endswith((".ttf", ".otf", ".ttc")):
                with suppress(OSError):  # a damaged font, or one of bitmaps in other sizes
                    family, style = map(str, load_font(path, 16, ImageFont.Layout.BASIC).getname())
                    for script in () if _NOT_LETTERS.search(family + style) else scripts:
                        if can_draw(path, script.sample):
                            # Noto has a hundred families with the same Latin letters.
                            name = " ".join(family.split()[:2])
                            found[script][name + " Mono" * (" Mono" in family)].append(path)
        self._families = {script: dict(found[script]) for script in scripts if found[script]}
        self.scripts = list(self._families)

    def choose(
        self,
        rng: Rng,
        *,
        style: str = "",
        among: Sequence[Script] = SCRIPTS,
        for_long_lines: bool = False,
    ) -> tuple[Script, str]:
        """A script by its share, and a font for it."""
        favour = _UNSPACED_FAVOUR if for_long_lines else 1
        scripts = [script for script in self.scripts if script in among] or [LATIN]
        shares = [s.share * (1 if s.has_spaces else favour) for s in scripts]
        script = pick_by_share(rng, scripts, shares)
        return script, self.font_for(rng, script, style)

    def font_for(self, rng: Rng, script: Script, style: str = "") -> str:
        """Every family in `style` is equally likely, or every family if there is none."""
        families = self._families[script]
        suitable = [name for name in families if re.search(style, name, re.I)]
        faces = families[pick(rng, suitable or list(families))]
        if style and rng.random() < _REGULAR_SHARE:
            faces = [face for face in faces if not _EMPHASIS.search(Path(face).name)] or faces
        return pick(rng, faces)
