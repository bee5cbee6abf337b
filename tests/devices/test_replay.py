from itertools import pairwise

import pytest

from appliance.devices.camera.replay import replay
from appliance.vision.frame import Frame


def replayed(times_s, track_s=lambda index: 0, decode_s=0):
    """(index, capture time, lateness, dropped) for each frame delivered, on a simulated clock."""
    now_s = [100.0]

    def sleep(length_s):
        now_s[0] += length_s

    def frames():
        for index, time_s in enumerate(times_s):
            sleep(decode_s)
            yield Frame(time_s, index)

    rows = []
    for frame, _, dropped in replay(frames(), lambda: now_s[0], sleep):
        rows.append((frame.bgr, frame.time_s, now_s[0] - frame.time_s, dropped))
        sleep(track_s(frame.bgr))
    assert all(earlier[1] < later[1] for earlier, later in pairwise(rows))
    return list(zip(*rows, strict=True))


def test_frames_come_on_time_even_at_a_variable_rate():
    _, times_s, late_s, dropped = replayed([7, 7.01, 7.05, 7.2], lambda index: 0.002)
    assert times_s == pytest.approx([100, 100.01, 100.05, 100.2])
    assert late_s == pytest.approx([0] * 4)
    assert not any(dropped)


def test_a_slow_tracker_gets_the_newest_frame_and_never_a_queue():
    indices, _, late_s, dropped = replayed([i / 100 for i in range(300)], lambda index: 0.0351)
    assert max(late_s[:-1]) < 0.0101
    assert list(dropped[1:]) == [later - earlier - 1 for earlier, later in pairwise(indices)]


def test_a_file_that_decodes_too_slowly_plays_on_more_slowly():
    _, times_s, late_s, _ = replayed([i / 100 for i in range(300)], decode_s=0.03)
    assert len(times_s) > 30
    assert max(late_s) < 1


def test_a_suspended_replay_resumes_where_it_was():
    indices, *_ = replayed([i / 10 for i in range(9)], lambda index: 60 * (index == 3))
    assert indices == tuple(range(9))


def test_a_long_gap_is_cut_short():
    assert replayed([0, 0.5, 600, 600.5])[1] == pytest.approx([100, 100.5, 101.5, 102])
