import pytest

from text_det2.errors import InputError

Q = "10,10,50,10,50,30,10,30"
OFFSETS = "100,200,160,220," + ",".join(
    [f"{x},0" for x in range(0, 61, 10)] + [f"{x},20" for x in range(60, -1, -10)]
)
SIXTEEN_POINTS = ",".join([f"{x},5" for x in range(8)] + [f"{x},9" for x in range(7, -1, -1)])


@pytest.mark.parametrize(
    ("content", "layout", "points", "text"),
    [
        ('10 10 50 30 "two words"', "boxes", 4, "two words"),
        ('10, 10, 50, 30, "0,6"', "boxes", 4, "0,6"),
        (f"{Q},Latin", "quads", 4, "Latin"),
        (f"{Q},Latin,1,5", "mlt", 4, "1,5"),
        (f"{Q},Symbols,,\n{Q},Latin,a", "mlt", 4, ","),
        (f"{Q},####a, b\n{Q},#######", "quads", 4, "a, b"),
        (OFFSETS, "offsets", 14, None),
        (SIXTEEN_POINTS, "polygons", 16, None),
        ("0 0 10 10 40 20 0.1", "msra_td500", 4, None),
        (f"1,1,9,1,5,8,tri\n{Q},quad", "polygons", 3, "tri"),
    ],
)
def test_layouts_are_recognised(read, content, layout, points, text):
    (record,) = read(content, "a.txt")
    first = record.regions[0]
    assert (record.format, len(first.polygon), first.text) == (layout, points, text)


@pytest.mark.parametrize(
    ("name", "last", "role", "score"),
    [
        ("a.txt", "0.75", None, 0.75),
        ("a.txt", "0.75", "truth", None),
        ("gt_a.txt", "0.75", None, None),
        ("a.txt", "75", None, None),
        ("a.txt", "75", "detections", 75),
        ("res_a.txt", "1", None, 1),
    ],
)
def test_a_last_number_is_a_score_or_a_text(read, name, last, role, score):
    (region,) = read(f"{Q},{last}", name, role=role)[0].regions
    assert (region.score, region.text) == (score, None if score else last)


def test_two_readings_name_the_option_that_settles_it(read):
    content = f"{Q},word\n{Q},5,20,3\n"
    with pytest.raises(InputError, match=r"line 2: .*five points.*four points.*--layout"):
        read(content, "a.txt")
    assert read(content, "a.txt", layout="quads")[0].regions[1].text == "5,20,3"
    assert read(content, "a.txt", layout="polygons")[0].regions[1].text == "3"


def test_offsets_among_polygons_are_not_read_as_points(read):
    with pytest.raises(InputError, match=r"1\.txt, line 1: .*offsets"):
        read({"1.txt": OFFSETS, "2.txt": f"{Q},a\n{Q},b"})


def test_y_before_x(read):
    assert read("1,20,1,30,5,30", "a.txt", layout="yx")[0].regions[0].polygon[0].tolist() == [20, 1]


@pytest.mark.parametrize("text", ["1,000,000km", "12, 14, JALAN DEDAP", "2,500,000 won", "1,500kg"])
def test_a_text_that_starts_with_numbers_is_no_point(read, text):
    far = "500,900,600,900,600,930,500,930"
    (record,) = read(f"{far},a\n{far},b\n{far},{text}", "gt_1.txt")
    assert (record.format, record.regions[2].text) == ("quads", text)


def test_one_longer_line_among_icdars_quads_is_not_guessed_at(read):
    with pytest.raises(InputError, match=r"line 21: .*--layout"):
        read(f"{Q},a\n" * 20 + f"{Q},12, 14, Main Street", "gt_1.txt")


def test_yolos_turned_boxes_are_refused(read):
    with pytest.raises(InputError, match="YOLO"):
        read("0 0.1 0.1 0.5 0.1 0.5 0.2 0.1 0.2", "a.txt")


def test_labels_with_a_companions_name_are_read(read):
    records = read({"license.txt": f"{Q},AB12", "README.txt": "1. Unpack", "b.txt": f"{Q},b"})
    assert [record.name for record in records] == ["b", "license"]
