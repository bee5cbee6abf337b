"""The drawn hands are the yardstick for other tests, so they are measured here from the pixels."""

import cv2
import numpy as np
import pytest

from appliance.demo.hands import random_hand
from appliance.demo.scene import Placing, film


def darkening(placing):
    """How much blue the hands take from each pixel, mirrored as the instrument sees it."""
    hands, empty = (next(film(lambda _, p=p: p, 1)).bgr for p in (placing, Placing(None, None)))
    change = hands[:, ::-1].astype(float) - empty[:, ::-1]
    return -change[..., 0]


@pytest.mark.parametrize("seed", range(8))
def test_a_random_hand_is_whole_and_its_arm_runs_off_the_bottom(seed):
    bgra, coverage = random_hand(np.random.default_rng(seed))
    assert (bgra.shape, coverage.shape) == ((320, 192, 4), (320, 192))
    assert np.array_equal(bgra, random_hand(np.random.default_rng(seed)).bgra)
    alpha = bgra[..., 3]
    assert not alpha[0].any() and not alpha[:, [0, -1]].any()
    assert alpha[-1].max() == 255
    assert np.all(coverage <= alpha)
    assert not coverage[170:].any()
    assert cv2.connectedComponents((coverage > 127).astype(np.uint8))[0] == 2


@pytest.mark.parametrize("edge_share", [0.55, 0.7512, 0.95])
def test_the_outer_edge_is_where_it_was_asked_to_be(edge_share):
    columns = darkening(Placing(edge_share, None)).max(axis=0)
    last = np.flatnonzero(columns > 50).max()
    assert last + 1 == pytest.approx(edge_share * 640, abs=0.8)


def test_the_hand_moves_by_fractions_of_a_pixel():
    middles_px = []
    for step in range(4):
        columns = (darkening(Placing(0.75 + step * 0.25 / 640, None))).sum(axis=0)
        middles_px.append(np.average(np.arange(640), weights=columns))
    assert np.diff(middles_px) == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("size", [0.2, 0.3])
def test_the_volume_hand_has_its_size_and_is_on_the_left(size):
    skin = darkening(Placing(None, size)) > 8
    assert not skin[:, 320:].any()
    widths = skin.sum(axis=1)
    widest = widths.argmax()
    wrist = widest + widths[widest:].argmin()
    assert np.sqrt(widths[:wrist].sum() / skin.size) == pytest.approx(size, rel=0.04)


def test_a_hand_can_leave_the_picture():
    assert darkening(Placing(1.05, None))[:, -1].any()
    assert not darkening(Placing(1.5, None)).any()
    assert not darkening(Placing(-0.5, None)).any()
