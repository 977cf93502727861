import pytest

LINE, LEFT, RIGHT = (0, 0, 99, 9), (0, 0, 49, 9), (50, 0, 99, 9)


@pytest.mark.parametrize("protocol", ["icdar2013", "icdar2013_deteval"])
def test_splits_merges_and_inclusive_ends(credit, protocol):
    assert credit(protocol, [LINE], [LEFT, RIGHT]) == (0.8, 0.8)
    assert credit(protocol, [(0, 0, 29, 9), (70, 0, 99, 9)], [LINE]) == (1, 1)
    assert credit(protocol, [(0, 0, 4, 0)], [(0, 0, 3, 0)]) == (1, 1)  # 4 of 5 pixels


def test_the_rules_differ_on_a_split_of_one(credit):
    truth = [LEFT, RIGHT]  # each fits the detection, which the first then takes as a split
    assert credit("icdar2013", truth, [LINE]) == (0.8, 0.4)
    assert credit("icdar2013_deteval", truth, [LINE]) == (1, 1)
