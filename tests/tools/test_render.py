"""The 3D hand renderer: its sprites, and the geometry that tracking checks rely on."""

import cv2
import numpy as np
import pytest

from tests.support.paths import SHARED

pytest.importorskip("moderngl", reason="the renderer needs the training environment")

from tools.train.render.film import FilmedHand, Placement, lens
from tools.train.render.repertoire import POSES
from tools.train.render.sprites import SpriteMaker, write_sprites

DATA = SHARED / "data" / "train"
CAMERA = lens(62)

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the meshes in ../shared are absent")


@pytest.fixture(scope="module")
def hand():
    return FilmedHand(DATA, CAMERA)


def area_px(layer):
    return layer.hand.sum() / 255


def test_sprites_hold_a_whole_hand_on_an_arm_that_leaves_by_the_bottom():
    maker = SpriteMaker(DATA)
    for index in [*range(20), 862, 2741]:  # the last two see slivers of the arm edge-on
        sprite = maker.sprite(index)
        alpha = sprite.bgra[..., 3]
        assert sprite.bgra.shape == (320, 192, 4)
        assert (sprite.hand <= alpha).all()
        assert alpha[-1].any() and not sprite.hand[-1].any()
        assert not alpha[0].any() and not alpha[:, [0, -1]].any()
        assert 110 <= max(cv2.boundingRect(sprite.hand)[2:]) <= 172  # a cuff may hide some
        assert ((alpha > 0) & (alpha < 255)).sum() > 100


def test_resuming_restores_what_is_missing_and_leaves_the_rest(tmp_path):
    write_sprites(DATA, tmp_path, 2)
    kept, lost = tmp_path / "000000.npz", tmp_path / "000001.npz"
    written_ns, original = kept.stat().st_mtime_ns, np.load(lost)["bgra"]
    lost.unlink()
    write_sprites(DATA, tmp_path, 2)
    assert np.array_equal(np.load(lost)["bgra"], original)
    assert kept.stat().st_mtime_ns == written_ns
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("height_cm", [40, 60])
def test_an_open_hand_has_its_stated_area(hand, height_cm):
    layer = hand.render(Placement(0, -2, height_cm))
    assert area_px(layer) * (height_cm / CAMERA.focal_px) ** 2 == pytest.approx(135, rel=0.05)


def test_a_fist_and_an_edge_on_hand_are_smaller(hand):
    open_px = area_px(hand.render(Placement(0, 0, 50)))
    assert area_px(hand.render(Placement(0, 0, 50, POSES["fist"]))) < 0.75 * open_px
    assert area_px(hand.render(Placement(0, 0, 50, roll_deg=90))) < 0.65 * open_px


@pytest.mark.parametrize("pose", ["spread", "ring", "fist"])
def test_true_edges_match_the_picture(hand, pose):
    at = Placement(-9, 3, 50, POSES[pose], roll_deg=25, tilt_deg=15, heading_deg=10)
    left, _, width, _ = cv2.boundingRect(hand.render(at).hand)
    assert hand.edges_px(at) == pytest.approx((left, left + width), abs=1)


def test_coverage_follows_a_tenth_of_a_pixel(hand):
    def centre_px(x_cm):
        moments = cv2.moments(hand.render(Placement(x_cm, 0, 50)).hand)
        return moments["m10"] / moments["m00"]

    step_cm = 0.1 * 50 / CAMERA.focal_px
    assert np.diff([centre_px(n * step_cm) for n in range(4)]) == pytest.approx(0.1, abs=0.03)


def test_spreading_moves_the_outer_edge_smoothly(hand):
    poses = [POSES["together"].towards(POSES["spread"], n / 40) for n in range(41)]
    edges = np.array([hand.edges_px(Placement(0, 0, 50, pose))[0] for pose in poses])
    assert edges[0] - edges[-1] > 20
    assert np.abs(np.diff(edges)).max() < 2


def test_a_right_palm_has_its_thumb_on_the_right_and_a_left_one_mirrors_it(hand):
    at = Placement(0, 0, 50, POSES["thumb_up"])
    left, right = np.subtract(hand.edges_px(at), 320)
    assert right > -1.5 * left
    other = FilmedHand(DATA, CAMERA, right=False)
    assert np.subtract(other.edges_px(at), 320) == pytest.approx((-right, -left), abs=0.2)


def test_a_hand_beyond_the_picture_leaves_it_clear(hand):
    assert not hand.render(Placement(200, 0, 50)).bgra.any()
