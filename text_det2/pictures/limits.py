"""How large a picture file may be."""

import warnings

from PIL import Image

MAX_PIXELS = 250_000_000
MAX_PAGES = 100_000


def allow_large_pictures() -> None:
    """Make Pillow's limit MAX_PIXELS. That changes the whole process, so only commands do it."""
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns past this, and refuses twice as many
    # Pillow also warns of odd metadata, without the file's name. Damaged pixels give an error.
    warnings.filterwarnings("ignore", module=r"PIL\.")
