"""What detection and the label readers both need to know of Pillow and EXIF.

`text_det2.pictures.read_header` gives any page's size and orientation.
"""

import struct
import warnings

from PIL import ExifTags, Image

MAX_PIXELS = 250_000_000
MAX_PAGES = 100_000
UNREADABLE = (
    EOFError,
    LookupError,
    OSError,
    RuntimeError,  # libavif's, libheif's and PDFium's
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
    Image.DecompressionBombError,
)

# For each EXIF orientation: whether stored x is mirrored, whether y is, and then whether they swap.
EXIF_STEPS = {
    1: (False, False, False),
    2: (True, False, False),
    3: (True, True, False),
    4: (False, True, False),
    5: (False, False, True),
    6: (False, True, True),
    7: (True, True, True),
    8: (True, False, True),
}


def allow_large_pictures() -> None:
    """Make Pillow's limit MAX_PIXELS. That changes the whole process, so only commands do it."""
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns past this, and refuses twice as many
    # Pillow also warns of odd metadata, without the file's name. Damaged pixels give an error.
    warnings.filterwarnings("ignore", module=r"PIL\.")


def orientation_of(picture: Image.Image) -> int:
    """A key of EXIF_STEPS. Pillow turns a TIFF as it decodes it, and then gives 1."""
    # The base method, since PNG's own decodes the whole picture.
    orientation = Image.Image.getexif(picture).get(ExifTags.Base.Orientation)
    return orientation if orientation in EXIF_STEPS else 1
