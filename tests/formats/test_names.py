import pytest

from text_det2.formats.names import NameIndex, picture_name, without_common_folder


@pytest.mark.parametrize(
    ("file", "picture"),
    [
        ("gt_img_1.txt", "img_1"),
        ("a/poly_gt_img1.mat", "a/img1"),
        ("img651.jpg.txt", "img651.jpg"),
        ("scan.v2.txt", "scan.v2"),
    ],
)
def test_picture_name(file, picture):
    assert picture_name(file) == picture


@pytest.mark.parametrize(
    ("names", "name", "found"),
    [
        (["1001.jpg", "1002.jpg"], "0001002", [1]),
        (["image001.JPG"], "image001.jpg", [0]),
        (["ts_img_00001.jpg"], "img_00001", [0]),
        (["01.jpg", "1.jpg"], "1", [1]),
        (["a.jpg", "a.png"], "a.png", [1]),
        (["a.jpg", "a.png"], "a", [0, 1]),
        (["scan.v1.jpg", "scan.v2.jpg"], "scan.v2", [1]),
        (["x/1.jpg", "y/1.jpg"], "C:\\data\\y\\1.jpg", [1]),
        (["x/1.jpg", "1.jpg"], "1.jpg", [1]),
        (["x/1.jpg", "y/1.jpg"], "1.jpg", [0, 1]),
        (["shop.jpg"], "/data/upload/3/8f3a2b1c-shop.jpg", [0]),
        (["upload/8f3a2b1c-shop.jpg"], "shop.jpg", [0]),
        (["20240101-1.jpg"], "20240102-1.jpg", []),
        (["001.jpg"], "20240105-001", []),
        (["img_1.jpg"], "img_10", []),
        (["shop front (2).jpg", "b.jpg"], "/data/upload/1/0a1b2c3d-shop_front_2.jpg", [0]),
        (["0a1b2c3d-shop_front_2.jpg"], "photos/shop front (2).jpg", [0]),
        (["a b.jpg", "a_b.jpg"], "0a1b2c3d-a_b.jpg", [0, 1]),
        (["a b.jpg"], "a_b.jpg", []),
        (["caf\u00e9.jpg"], "0a1b2c3d-cafe.jpg", [0]),
        (["cafe\u0301/cafe\u0301.jpg", "b/caf\u00e9.jpg"], "caf\u00e9/caf\u00e9.jpg", [0]),
    ],
)
def test_find(names, name, found):
    assert NameIndex(names).find(name) == found


def test_no_name_leads_out_of_a_folder():
    assert without_common_folder(["../../a/1.jpg", "/etc/2.jpg"]) == ["a/1.jpg", "etc/2.jpg"]
