from collections import Counter
from itertools import count

import numpy as np

from text_det2.data.pictures import PicturePool


def test_a_pool_loads_once_for_several_draws():
    pool, loads, rng = PicturePool(4), count(), np.random.default_rng(0)
    drawn = Counter(pool.draw(loads.__next__, rng) for _ in range(4000))
    assert 1000 <= next(loads) <= 1060
    assert max(drawn.values()) == drawn[0] == 4
