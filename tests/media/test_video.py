"""Recordings of every ordinary kind come out upright, at the working size and on time."""

import cv2
import numpy as np
import pytest

from appliance.media.container import count_frames
from appliance.media.video import read_video
from tests.support.videos import noise, write_video


def marked(width_px, height_px):
    """Dark, with the top left corner white."""
    picture = np.full((height_px, width_px, 3), 30, np.uint8)
    picture[: height_px // 2, : width_px // 4] = 255
    return picture


def first_picture(path):
    return next(read_video(path))[0].bgr


def times_s(path):
    return [frame.time_s for frame, _ in read_video(path)]


def assert_marked(bgr, width_px, height_px):
    assert bgr.shape == (height_px, width_px, 3)
    assert cv2.absdiff(bgr, marked(width_px, height_px)).mean() < 5


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_phone_clip_is_turned_upright(tmp_path, degrees, flipped):
    upright = marked(180, 320)
    stored = np.rot90(upright[:, ::-1] if flipped else upright, -degrees // 90)
    clip = write_video(tmp_path / "phone.mp4", [stored] * 2, rotation=(degrees, flipped))
    assert_marked(first_picture(clip), 360, 640)


@pytest.mark.parametrize(
    ("name", "size_px", "encoding", "working_px"),
    [
        ("4k.avi", (3840, 2160), {"codec": "mjpeg", "pix_fmt": "yuvj422p"}, (640, 360)),
        ("odd.mkv", (333, 251), {"codec": "ffv1", "pix_fmt": "yuv444p"}, (640, 482)),
        ("grey.mkv", (320, 240), {"codec": "ffv1", "pix_fmt": "gray"}, (640, 480)),
        ("ten bits.mov", (320, 240), {"pix_fmt": "yuv420p10le"}, (640, 480)),
        ("anamorphic.mp4", (480, 360), {"pixel_aspect": "4/3"}, (640, 360)),
        ("web.webm", (320, 240), {"codec": "libvpx"}, (640, 480)),
        ("répétition 12:30 100%d.mp4", (640, 480), {}, (640, 480)),
    ],
)
def test_sizes_and_formats(tmp_path, name, size_px, encoding, working_px):
    clip = write_video(tmp_path / name, [marked(*size_px)] * 2, **encoding)
    assert count_frames(clip) == 2
    assert_marked(first_picture(clip), *working_px)


def test_a_frame_of_the_working_size_is_untouched(tmp_path):
    pictures = noise(2, 640, 480)
    clip = write_video(tmp_path / "exact.mkv", pictures, codec="ffv1", pix_fmt="bgr0")
    assert np.array_equal([frame.bgr for frame, _ in read_video(clip)], pictures)


def test_scaling_down_averages_instead_of_aliasing(tmp_path):
    clip = write_video(tmp_path / "fine.mkv", noise(2, 1920, 480), codec="ffv1", pix_fmt="gray")
    assert first_picture(clip).std() < 20  # picking pixels would leave 49


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "h264"])
@pytest.mark.parametrize("fps", [7, 240])
def test_frames_are_timed_from_zero_despite_b_frames(tmp_path, suffix, fps):
    clip = write_video(tmp_path / f"clip.{suffix}", [marked(64, 48)] * 20, fps)
    assert count_frames(clip) == 20
    assert times_s(clip) == pytest.approx(np.arange(20) / fps, abs=0.001)


def test_a_variable_rate_keeps_its_own_times(tmp_path):
    times_ms = [5000, 5010, 5100, 5133, 5900, 5920]
    clip = write_video(tmp_path / "uneven.mkv", noise(6), times_ms=times_ms)
    assert count_frames(clip) == 6
    assert times_s(clip) == pytest.approx([0, 0.01, 0.1, 0.133, 0.9, 0.92])


def test_joined_streams_play_one_after_the_other_at_one_size(tmp_path):
    parts = [write_video(tmp_path / f"{side}.ts", noise(10, side, side)) for side in (64, 96)]
    joined = tmp_path / "joined.ts"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert times_s(joined) == pytest.approx(np.arange(20) / 30, abs=0.001)
    assert {frame.bgr.shape for frame, _ in read_video(joined)} == {(640, 640, 3)}


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_sound_that_outlasts_the_picture_is_not_taken_for_a_cut(tmp_path, suffix):
    assert count_frames(write_video(tmp_path / f"clip.{suffix}", noise(6), sound_s=3)) == 6


def test_real_recordings_are_whole(shared):
    clips = sorted(shared.glob("data/train/intel_videos/videos/*.mp4"))[:3]
    assert clips
    for clip in clips:
        assert len(times_s(clip)) == count_frames(clip)
