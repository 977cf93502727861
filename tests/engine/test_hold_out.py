import numpy as np
import pytest

from text_det2.engine.hold_out import seen_by, split
from text_det2.errors import InputError
from text_det2.formats import ImageLabels, Region


@pytest.fixture
def picture(tmp_path):
    def make(content, name=None, page=0, words=1):
        (path := tmp_path / str(name or content)).write_text(str(content))
        return ImageLabels(path.name, [Region(np.zeros((4, 2)))] * words, page=page, path=path)

    return make


def held_out(records, given=None, seen=()):
    sides = split(records, given, set(seen))
    assert given or len(sides.fit) + len(sides.held_out) == len(records)
    return {(record.path.read_text(), record.page) for record in sides.held_out}


def test_more_pictures_another_order_and_other_names_move_none(picture):
    records = [*map(picture, range(200))]
    all_held = held_out(records)
    assert 30 <= len(all_held) <= 50
    for count in (40, 41, 100):
        assert held_out(records[:count]) == {key for key in all_held if int(key[0]) < count}
    assert held_out([picture(n, f"new{n}") for n in reversed(range(200))]) == all_held


def test_pages_and_copies_stay_together_unless_there_is_one_file(picture):
    records = [picture(n, f"{n}{c}", page) for n in range(20) for c in "ab" for page in range(3)]
    sides = split(records, None, set())
    fit, held = ({record.path.read_text() for record in side} for side in sides[:2])
    assert held and fit.isdisjoint(held)
    assert 2 <= len(held_out([picture("book", page=page) for page in range(40)])) <= 15


@pytest.mark.parametrize("first", range(0, 60, 3))
def test_each_side_has_text(picture, first):
    sides = split([picture(first), picture(first + 1), picture(first + 2, words=0)], None, set())
    assert [sum(len(record.regions) for record in side) for side in sides[:2]] == [1, 1]
    with pytest.raises(InputError, match="two pictures with text"):
        split([picture(first), picture(first + 2, words=0)], None, set())


def test_nothing_that_an_earlier_round_trained_on_is_held_out(picture, tmp_path):
    records = [*map(picture, range(60))]
    first = split(records[:30], [picture(0, "copy"), picture("other")], set())
    assert first.fit == records[1:30]
    first.save(tmp_path)
    seen = seen_by(tmp_path)
    assert held_out(records, None, seen) == {k for k in held_out(records) if not 0 < int(k[0]) < 30}
    assert held_out(records, records[29:31], seen) == {("30", 0)}
    assert seen < split(records[30:], None, seen).seen
