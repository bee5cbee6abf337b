"""3D hands that bend and turn, through the real models: one picture gives one note."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame
from tests.support.paths import SHARED
from tools.bench.rendered import cast
from tools.bench.rendered.script import placement_at
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import lay
from tools.train.render.film import FilmedHand, lens
from tools.train.render.repertoire import POSES

DATA, STAGE, FPS = SHARED / "data/train", cast.BEAMS, 30
CENTS_PER_SHARE, CENTS_PER_PX, SETTLING = 6000, 6000 / 640, 5
PITCH, VOLUME = STAGE.pitch_hand(0.8), STAGE.volume_hand(0.6)

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the meshes in ../shared are absent")


@pytest.fixture(scope="module")
def right():
    return FilmedHand(DATA, lens(62), STAGE.person)


@pytest.fixture(scope="module")
def shoot(right):
    left = FilmedHand(DATA, lens(62), STAGE.person, right=False)
    room = cv2.imread(str(DATA / "rooms_polyhaven/images" / f"{STAGE.room}.jpg"))
    layers = {}

    def picture(pitch, volume=VOLUME):
        view = cv2.resize(room, (640, 480))
        for hand, placement in ((left, volume), (right, pitch)):
            if (key := (hand, repr(placement))) not in layers:
                layers[key] = cv2.cvtColor(hand.render(placement).bgra, cv2.COLOR_RGBA2mRGBA)
            lay(view, layers[key])
        return view

    return picture


@pytest.fixture(scope="module")
def bending(shoot):
    pitch = [
        (0.2, PITCH),
        (0.6, replace(STAGE.pitch_hand(0.86), roll_deg=35, pose=POSES["relaxed"])),
        (1.0, replace(PITCH, heading_deg=-15, pose=POSES["ring"])),
        (1.4, replace(PITCH, tilt_deg=25, pose=POSES["spread"])),
    ]
    volume = [(0.2, VOLUME), (1.4, STAGE.volume_hand(0.3))]
    return [shoot(placement_at(pitch, t), placement_at(volume, t)) for t in np.arange(48) / FPS]


def tracked(pictures):
    """Each frame's pitch in cents and volume hand's size; NaN unless two hands play."""
    with Follower(Settings()) as follower:
        hands = [follower.follow(frame)[0] for frame, _ in sensed(pictures, FPS)]
    rows = [
        (h.pitch.edge_share * CENTS_PER_SHARE, h.volume.size) if h.pitch else (np.nan, np.nan)
        for h in hands
    ]
    return np.array(rows).T


def test_forward_and_backward_play_agree(bending):
    inner = np.s_[:, SETTLING:-SETTLING]
    cents, sizes = tracked(bending)[inner]
    back_cents, back_sizes = tracked(bending[::-1])[:, ::-1][inner]
    assert np.ptp(cents) > 300
    assert np.median(np.abs(cents - back_cents)) < 3
    assert np.percentile(np.abs(cents - back_cents), 95) < 15
    assert np.percentile(np.abs(sizes / back_sizes - 1), 95) < 0.04


def test_an_error_ends_with_the_frames_that_caused_it(bending):
    spoilt = [np.roll(p, 25, axis=1) if 15 <= n < 20 else p for n, p in enumerate(bending)]
    gaps_cents = np.abs(tracked(spoilt)[0] - tracked(bending)[0])
    assert gaps_cents[15:20].min() > 150
    assert gaps_cents[23:].max() < 8


def test_an_arm_that_comes_from_the_side_does_not_set_the_pitch(shoot, right):
    turning = [replace(PITCH, pose=POSES["together"], heading_deg=a) for a in range(0, 76, 3)]
    cents = tracked([shoot(at) for at in [turning[0]] * SETTLING + turning])[0][SETTLING:]
    wrist_cents = (640 - right.edges_px(turning[-1])[0]) * CENTS_PER_PX
    assert cents[-1] < wrist_cents - 200
    # From step to step, the pitch changes its speed by less than three pixels.
    assert np.abs(np.diff(cents, 2)).max() < 3 * CENTS_PER_PX


@pytest.mark.parametrize(
    "change", [{"pose": POSES["fist"]}, {"tilt_deg": 45}, {"roll_deg": 50}], ids="".join
)
def test_closing_or_tilting_the_volume_hand_is_not_taken_for_rising(shoot, change):
    path = [(0.3, VOLUME), (0.6, replace(VOLUME, **change))]
    sizes = tracked([shoot(PITCH, placement_at(path, t)) for t in np.arange(40) / FPS])[1]
    # Its outline shrinks by 15 to 25%.
    assert 0.98 < (sizes[9:] / sizes[8]).min() <= (sizes[9:] / sizes[8]).max() < 1.08


def test_dark_hands_are_kept_in_dim_purple_light(bending):
    dim = [cv2.multiply(picture, (0.4, 0.12, 0.3, 0)) for picture in bending]
    assert np.isfinite(tracked(dim)[0][SETTLING:]).all()


def test_the_threads_of_live_play_give_the_same_notes(bending):
    with Follower(Settings(), threaded=True) as follower:
        frames = (Frame(number / FPS, bending[-1]) for number in range(10_000))
        next(frame for frame in frames if follower.follow(frame)[0].pitch)
        hands = [follower.follow(next(frames))[0] for _ in range(10)][-1]
    cents, sizes = tracked([bending[-1]] * 15)
    assert hands.pitch.edge_share * CENTS_PER_SHARE == pytest.approx(cents[-1], abs=8)
    assert hands.volume.size == pytest.approx(sizes[-1], rel=0.04)
