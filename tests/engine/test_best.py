from text_det2.engine.best import validation_of

SCORES = {"hmean": 70.0, "threshold": 0.5, "best_hmean": 80.0, "best_threshold": 0.4}


def test_a_few_words_do_not_move_the_threshold():
    assert validation_of({"text": SCORES | {"counted_gt": 10}}, ["a_val"]) == (70, 0.5)


def test_a_test_set_never_chooses_the_checkpoint():
    results = {"text": SCORES | {"counted_gt": 100}}
    assert validation_of(results, ["icdar2015_test"]) is None
    assert validation_of({"a_test": {}, "a_val": results}, ["a_test", "a_val"]) == (80, 0.4)
