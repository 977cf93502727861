import pytest

LINE, LEFT, RIGHT = (0, 0, 1000, 10), (0, 0, 500, 10), (500, 0, 1000, 10)


@pytest.mark.parametrize("protocol", ["total_text_deteval", "total_text_deteval_raster"])
def test_splits_merges_and_rounding(credit, protocol):
    assert credit(protocol, [LINE], [LEFT, RIGHT]) == (0.8, 0.8)
    assert credit(protocol, [LEFT, RIGHT], [LINE]) == (0.8, 0.8)
    assert credit(protocol, [LINE], [(0, 0, 704, 10)]) == (0, 0)
    assert credit(protocol, [LINE], [(0, 0, 706, 10)]) == (1, 1)


def test_a_crossed_region_keeps_its_shoelace_area(credit):
    bow_tie = [(0, 0), (10, 10), (10, 0), (0, 10)]  # whose halves cancel
    assert credit("total_text_deteval", [bow_tie], [bow_tie]) == (0, 0)
    assert credit("iou", [bow_tie], [bow_tie]) == (1, 1)
