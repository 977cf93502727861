import pytest

from text_det2.errors import InputError

WORD = (0, 0, 100, 10)


def test_exactly_half_is_not_enough(credit):
    assert credit("iou", [WORD], [(0, 0, 50, 10)]) == (0, 0)
    assert credit("iou", [WORD], [(0, 0, 51, 10)]) == (1, 1)


def test_a_region_takes_the_first_fit_and_not_the_best(credit):
    truth, between = [WORD, (40, 0, 140, 10)], (20, 0, 120, 10)
    assert credit("iou", truth, [between, WORD]) == (0.5, 0.5)
    assert credit("iou", truth, [WORD, between]) == (1, 1)
    assert credit("iou_ap", truth, [between, WORD], scores=[0.1, 0.9]) == (1, 1)


def test_a_detection_on_dont_care_is_set_aside_however_well_it_fits(credit):
    assert credit("iou", [WORD], [WORD], ignored=[(0, 0, 51, 10)]) == (0, 0)
    assert credit("iou", [WORD], [WORD], ignored=[(0, 0, 50, 10), (50, 0, 100, 10)]) == (1, 1)


def test_a_region_without_area_still_counts(credit):
    assert credit("iou", [WORD, [(5, 5)]], [WORD, [(5, 5), (6, 6)]]) == (0.5, 0.5)


def test_average_precision(judge):
    truth = [WORD, (0, 20, 100, 30)]
    summary = judge("iou_ap", truth, [*truth, (0, 50, 9, 59)], scores=[0.9, 0.1, 0.5]).summary()
    assert summary["ap"] == pytest.approx(100 * (1 + 2 / 3) / 2)
    with pytest.raises(InputError, match="needs a score"):
        judge("iou_ap", truth, truth)


def test_tiou_charges_for_cutting_and_for_neighbours(credit):
    assert credit("tiou", [WORD], [(0, 0, 80, 10)]) == (0.8, 0.8 * 0.8)
    neighbours = [(100, 0, 200, 10), (110, 0, 200, 10)]
    assert credit("tiou", [WORD], [(0, 0, 125, 10)], ignored=neighbours) == (0.8 * 0.8, 0.8)
