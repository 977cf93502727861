def test_best_matches(credit):
    found = [(5, 5, 15, 15), (0, 0, 10, 5)]
    assert credit("icdar2003", [(0, 0, 10, 10)], found) == ((25 / 225 + 0.5) / 2, 0.5)
