from text_det2.search.merging import merge_tiles
from text_det2.search.sizing import Tile


def test_a_cut_word_gives_way_to_a_whole_sighting_however_sure_it_is(word):
    piece, whole = word(560, 100, 80, 20, score=0.99), word(570, 100, 100, 20, score=0.6)
    tiles = (Tile(0, 0, 600, 400), [piece]), (Tile(400, 0, 1000, 400), [whole])
    assert merge_tiles(tiles, 1000, 400) == [whole]
