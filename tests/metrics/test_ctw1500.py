WORD = (0, 0, 100, 10)
CROSSED = [(0, 0), (100, 0), (100, 10), (2, 10), (0, 12), (0, 13), (2, 13)]


def test_a_detection_does_not_fall_back_on_its_second_best(credit):
    truth, found = [WORD, (20, 0, 120, 10)], [WORD, (5, 0, 105, 10)]
    assert credit("ctw1500_voc", truth, found) == (0.5, 0.5)
    assert credit("iou", truth, found) == (1, 1)


def test_a_crossed_detection_is_skipped_but_a_crossed_region_counts(credit):
    assert credit("ctw1500_voc", [WORD], [CROSSED, WORD]) == (1, 1)
    assert credit("ctw1500_voc", [CROSSED], [WORD]) == (0, 0)
    assert credit("iou", [CROSSED], [WORD]) == (1, 1)
