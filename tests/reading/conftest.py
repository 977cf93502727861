import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, features

from text_det2 import TextReader, TextResult
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.quads import box_corners


@pytest.fixture(scope="session")
def reader():
    return TextReader(threads=1)


@pytest.fixture(scope="session")
def typeset():
    """A result with exact boxes, of lines given as (x, y, words from left to right)."""

    def draw(lines, size=(640, 120)):
        font = ImageFont.load_default(28)
        if not all(word.isascii() for *_, words in lines for word in words):
            try:
                font = ImageFont.truetype("DejaVuSans.ttf", 28)
            except OSError:
                pytest.skip("DejaVu Sans is not installed")
            if not features.check("raqm"):
                pytest.skip("this Pillow cannot set text from the right")
        image, found = Image.new("RGB", size, "white"), []
        pen = ImageDraw.Draw(image)
        for x, y, words in lines:
            found.append([])
            for word in words:
                pen.text((x, y), word, "black", font)
                quad = box_corners(np.array([x, y + 3, x + font.getlength(word), y + 33]))
                found[-1].append(TextInstance(quad, quad, 0.9))
                x += font.getlength(word) + 12
        return TextResult(np.asarray(image), found)

    return draw
