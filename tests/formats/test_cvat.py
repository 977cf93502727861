import pytest
import shapely

from text_det2.errors import InputError

XML = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
  <image id="0" name="shop/a.jpg" width="60" height="50">
    <box label="text" xtl="10" ytl="20" xbr="50" ybr="30" rotation="90.00">
      <attribute name="Text">A &amp; B</attribute><attribute name="ignore">false</attribute>
    </box>
    <polygon label="text" points="1.5,1;9,1;5,8"><attribute name="ignore">true</attribute></polygon>
    <mask label="ignore" rle="1, 2, 1, 2" left="4" top="5" width="3" height="2"/>
    <polyline label="text" points="1,1;2,2"/>
    <tag label="daylight"/>
  </image>
</annotations>"""


def test_shapes_and_attributes(read, words, caplog):
    (record,) = read(XML, "annotations.xml")
    assert (record.name, record.width, record.height) == ("shop/a.jpg", 60, 50)
    assert words(record)[:2] == [
        ([35, 5, 35, 45, 25, 45, 25, 5], "A & B", False),
        ([1.5, 1, 9, 1, 5, 8], None, True),
    ]
    mask = record.regions[2]
    assert mask.ignore and shapely.Polygon(mask.polygon).equals(shapely.box(5, 5, 7, 7))
    assert "line 9: a polyline" in caplog.text


def test_a_size_of_zero_is_no_size(read):
    (record,) = read(XML.replace('width="60" height="50"', 'width="0" height="0"'), "a.xml")
    assert (record.width, record.height, len(record.regions)) == (None, None, 3)


def test_errors(read):
    with pytest.raises(InputError, match="line 4: 'xbr' is missing"):
        read(XML.replace('xbr="50"', ""), "a.xml")
    with pytest.raises(InputError, match="CVAT for images"):
        read("<annotations><track/></annotations>", "a.xml")


@pytest.mark.parametrize(("split", "width"), [("train", 60), ("val", 70)])
def test_two_splits_may_use_one_name(read, split, width):
    pictures = [
        f'<image name="1.jpg" subset="{subset}" width="{side}" height="50"/>'
        for subset, side in (("train", 60), ("val", 70))
    ]
    (record,) = read(f"<annotations>{''.join(pictures)}</annotations>", "a.xml", split=split)
    assert record.width == width
