import json

import pytest

from text_det2.errors import InputError

QUAD = [[1, 1], [9, 1], [9, 5], [1, 5]]
WORD = {"polygon": QUAD[:3], "quad": QUAD, "score": 0.5}


def line(page):
    return json.dumps(
        {"image": "a.tif", "page": page, "width": 9, "height": 9, "instances": [WORD]}
    )


@pytest.mark.parametrize("name", ["out.jsonl", "out.json", "out.txt"])
@pytest.mark.parametrize("pages", [1, 2])
def test_detect_output_under_any_name(read, name, pages):
    records = read("\n".join(map(line, range(pages))), name)
    assert [record.page for record in records] == list(range(pages))
    (region,) = records[0].regions
    assert (region.polygon.tolist(), region.quad.tolist(), region.score) == (QUAD[:3], QUAD, 0.5)


def test_a_cut_off_line(read):
    with pytest.raises(InputError, match="line 2: not valid JSON"):
        read(f"{line(0)}\n{line(1)[:-9]}", "out.json")
