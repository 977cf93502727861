"""The XML of ICDAR 2003, SVT, CUTE80 and CTW1500's newer training labels."""

from xml.etree.ElementTree import Element

from . import shapes
from .files import LabelFile
from .names import picture_name
from .records import ImageLabels, Region, region_of, size_of


def read_tagset(file: LabelFile, root: Element) -> list[ImageLabels]:
    """ICDAR 2003, SVT or CUTE80."""
    records = []
    for image in root.iter("image"):
        with file.at(image.attrib["place"]):
            if not (name := image.findtext("imagename", "").strip()):
                raise ValueError("an image has no imageName")
            record = ImageLabels(name, frame="stored", format="tagset")
            if (size := image.find("resolution")) is not None:
                record.width, record.height = size_of(size.attrib["x"], size.attrib["y"])
            for element in image.iter():
                if element.tag in ("taggedrectangle", "polygonpoints"):
                    with file.at(element.attrib["place"]) as place:
                        record.regions.append(_tagged_region(file, element, place))
            records.append(record)
    return records


def _tagged_region(file: LabelFile, element: Element, place: str) -> Region:
    values = element.attrib
    if element.tag == "polygonpoints":  # its content is always "test", and no transcription
        polygon = shapes.points_from_axes(values["x"].split(), values["y"].split())
        return Region(polygon, place=place)
    if float(values.get("rotation", 0)):
        file.note("rotation left out", place, "the rectangle is read upright, as it is scored")
    polygon = shapes.sized_box([values[key] for key in ("x", "y", "width", "height")])
    return region_of(polygon, element.findtext("tag", "").strip(), place=place)


def read_ctw1500(file: LabelFile, root: Element) -> list[ImageLabels]:
    records = []
    for image in root.iter("image"):
        name = image.get("file") or picture_name(file.relative)
        record = ImageLabels(name, frame="stored", format="ctw1500_xml")
        records.append(record)
        for box in image.iter("box"):
            with file.at(box.attrib["place"]) as place:
                polygon = shapes.points(box.findtext("segs", "").replace(",", " ").split())
                text = box.findtext("label", "").strip()
                record.regions.append(region_of(polygon, text, place=place))
    return records
