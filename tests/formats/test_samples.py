"""Published label files, against the table of figures that comes with them."""

import re

import numpy as np
import pytest

from text_det2.formats import read_labels


def test_every_sample_gives_its_figures(shared):
    table = (shared / "formats/README.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\S+)` \|(.*?)\| (\d+) \| (\d+) \|(.*)\|(.*)\|$", table, re.MULTILINE)
    assert len(rows) >= 50
    for file, image, count, ignored, text, polygon in rows:
        (record,) = (
            record
            for record in read_labels(shared / "formats" / file)
            if image.strip() in ("", record.name, str(record.image_id))
        )
        assert len(record.regions) == int(count), file
        assert sum(region.ignore for region in record.regions) == int(ignored), file
        if record.regions:
            first = record.regions[0]
            assert (first.text or "") == text.strip().strip("`"), file
            points = first.polygon
            if file.startswith("adelaidet"):  # the table has every other one of our samples
                points = points.reshape(2, 9, 2)[:, ::2].reshape(-1, 2)
            expected = np.array([pair.split(",") for pair in polygon.split()], float)
            np.testing.assert_allclose(points, expected, atol=0.0051, err_msg=file)


@pytest.mark.parametrize(
    ("folder", "pictures", "regions", "ignored"),
    [
        ("icdar2015/ch4_training_localization_transcription_gt", 1000, 11886, 7418),
        ("icdar2015/Challenge4_Test_Task1_GT", 500, 5230, 3153),
        ("total_text/train_gts", 1249, 10545, 1298),
        ("total_text/test_gts", 297, 2532, 331),
    ],
)
def test_whole_data_sets(shared, folder, pictures, regions, ignored):
    records = read_labels(shared / "datasets" / folder)
    flags = [region.ignore for record in records for region in record.regions]
    assert (len(records), len(flags), sum(flags)) == (pictures, regions, ignored)


def test_total_text_points_are_all_fields_but_the_last(shared):
    folder = shared / "datasets/total_text/train_gts"
    for record in read_labels(folder):
        lines = (folder / f"{record.name}.txt").read_text(encoding="utf-8").splitlines()
        assert [r.text or "###" for r in record.regions] == [s.split(",")[-1] for s in lines]


def test_total_text_text_and_matlab_files_agree(shared, words):
    text, matlab = (
        read_labels(shared / f"formats/total_text/{kind}/poly_gt_img2.{kind}")[0]
        for kind in ("txt", "mat")
    )
    assert words(text) == words(matlab)


@pytest.mark.parametrize(
    ("labels", "size", "first_point"),
    [
        ("msra_td500/IMG_2120.gt", (1200, 1600), (1200 - 220.83, 923.69)),
        ("total_text/exif/img651.jpg.txt", (294, 392), (294 - 58, 139)),
    ],
)
def test_labels_of_stored_pixels_turn_with_the_picture(shared, labels, size, first_point):
    path = shared / "formats" / labels
    (record,) = read_labels(path, path.parent)
    assert (record.width, record.height) == size
    np.testing.assert_allclose(record.regions[0].polygon[0], first_point, atol=0.01)
