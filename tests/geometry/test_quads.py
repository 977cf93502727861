import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from text_det2.geometry.frames import from_frame, quad_frames, to_frame
from text_det2.geometry.polygons import signed_area
from text_det2.geometry.quads import (
    enclosing_rectangle,
    is_convex,
    make_convex,
    quad_of,
    start_at_top_left,
)

seeds = st.integers(0, 2**32)


@given(angle=st.floats(-85, 94), start=st.integers(0, 3))
def test_a_quad_starts_at_its_texts_top_left(word, angle, start):
    quad = word(50, 50, 80, 20, angle).quad
    assert start_at_top_left(np.roll(quad, start, axis=0)[None])[0] == pytest.approx(quad)


@given(seeds)
def test_any_four_points_become_a_clockwise_convex_quad_around_them(seed):
    points = np.random.default_rng(seed).uniform(0, 100, (5, 4, 2))
    quads = make_convex(points)
    assert is_convex(quads).all()
    assert shapely.covers(
        shapely.buffer(shapely.polygons(quads), 0.01), shapely.multipoints(points)
    ).all()


def test_a_curved_words_quad_is_its_least_rectangle():
    arch = np.array([[0, 10], [50, 0], [100, 10], [100, 30], [50, 20], [0, 30]], dtype=float)
    assert signed_area(quad_of(arch)) == pytest.approx(3000)


@given(angle=st.floats(-180, 180))
def test_a_quad_fills_its_frame_but_for_the_margin(word, angle):
    quad = word(300, 200, 100, 20, angle).quad
    frame = quad_frames(quad[None], margin=0.5)[0]
    inside = to_frame(quad, frame)
    assert inside.min(axis=0) == pytest.approx([10 / 120, 10 / 40], abs=1e-3)
    assert from_frame(inside, frame) == pytest.approx(quad)


@given(seeds)
def test_an_enclosing_rectangle_is_clockwise_whichever_way_its_points_run(seed):
    points = np.random.default_rng(seed).uniform(0, 500, (6, 2))
    assert all(is_convex(enclosing_rectangle(order)) for order in (points, points[::-1]))
