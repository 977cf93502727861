"""EXIF orientations: what each one means, and which one a picture has."""

from PIL import ExifTags, Image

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


def orientation_of(picture: Image.Image) -> int:
    """A key of EXIF_STEPS. Pillow turns a TIFF as it decodes it, and then gives 1."""
    # The base method, since PNG's own decodes the whole picture.
    orientation = Image.Image.getexif(picture).get(ExifTags.Base.Orientation)
    return orientation if orientation in EXIF_STEPS else 1
