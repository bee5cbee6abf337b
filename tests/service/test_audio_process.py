"""The audio loop and the real renderer, on a fake card and a clock that its writes advance."""

import errno
import os
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from appliance.commands import Loop
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import AudioOrders, Tracked
from appliance.service.ipc.track_memory import new_track_memory
from appliance.service.workers import audio, device_loop
from appliance.service.workers.audio_timing import PeriodChoice, SoundClock
from appliance.settings.schema import Settings
from appliance.settings.schema.sound import Sound
from appliance.sound.accompaniment.mixer import Arrangement
from appliance.system.signals import StopFlag
from tests.support.audio_analysis import CEILING


@pytest.fixture
def play(alsa, monkeypatch):
    """Holds A4 at full volume, and gives the last report."""
    monkeypatch.setattr(audio, "ask_for_real_time", lambda priority: False)
    monkeypatch.setattr(audio.gc, "freeze", lambda: None)

    def run(
        length_s,
        underruns_s=(),
        hands_until_s=np.inf,
        period=128,
        muted=False,
        later=None,
        held=False,
    ):
        stop, now_s, due = StopFlag(), [0.0], list(underruns_s)
        monkeypatch.setattr(audio, "time", SimpleNamespace(monotonic=lambda: now_s[0]))
        audio.time.process_time = lambda: 0

        def tick(pcm):
            now = now_s[0] = now_s[0] + pcm.info()["period_size"] / pcm.info()["rate"]
            if now < hands_until_s:
                motion = Motion(now, 1 / 120, PlayState.PLAYING, Kinematics(0), Kinematics(1))
                motions.send(Tracked(motion, now, now, now))
            if due and now >= due[0]:
                due.pop(0)
                pcm.underrun()
            while later and now >= min(later):
                orders.send(first._replace(arrangement=later.pop(min(later))))
            if now >= length_s:
                stop.ask()

        alsa.before_write = tick
        motions, reports, orders = Channel(), Channel(), Channel()
        first = AudioOrders(Settings(sound=Sound(period_frames=period)), "card", muted, held=held)
        with closing(motions), closing(reports), closing(orders), new_track_memory() as track:
            audio.run(stop, reports, orders, motions, orders, track, first)
            return reports.newest()

    return run


def test_the_note_is_in_tune_at_the_rate_that_was_granted(alsa, play):
    alsa.granted = {"rate": 32000, "channels": 6, "period_size": 480}
    report = play(2)
    second = np.concatenate(alsa.opened[0].blocks)[24000:56000]
    assert np.abs(np.fft.rfft(second)).argmax() == 440
    assert report.delay_s == pytest.approx(2 * 480 / 32000)


def test_an_underrun_is_counted_prefilled_and_left_softly(alsa, play):
    assert play(1.2, underruns_s=[0.6]).underruns == 1
    (card,) = alsa.opened
    gap = next(index for index, block in enumerate(card.blocks) if block is None)
    peaks = [np.abs(block).max() for block in card.blocks[gap + 1 :]]
    assert np.abs(card.blocks[gap - 1]).max() > 0.9 * CEILING
    assert peaks[:2] == [0, 0]
    assert abs(card.blocks[gap + 3][0]) < 0.02 * CEILING
    assert max(peaks) > 0.9 * CEILING


def test_persistent_underruns_reopen_the_card_with_a_longer_period(alsa, play):
    report = play(1.5, underruns_s=[0.2, 0.4, 0.6])
    assert [card.info()["period_size"] for card in alsa.opened] == [128, 256]
    assert all(card.closed for card in alsa.opened)
    assert (report.underruns, report.mode.period_frames) == (3, 256)
    assert np.abs(np.concatenate(alsa.opened[1].blocks)).max() > 0.9 * CEILING


def test_a_loop_outlasts_the_reopening_of_the_card(alsa, play):
    later = {0.4 * n: Arrangement(events=((n, Loop()),)) for n in (1, 2)}
    report = play(2, underruns_s=[1, 1.1, 1.2], hands_until_s=0.9, later=later)
    assert report.along.loop_s == pytest.approx(0.4, abs=0.015)
    assert np.abs(np.concatenate(alsa.opened[1].blocks)).max() > 0.45 * CEILING


def test_stopping_fades_and_plays_the_fade_out_of_the_buffer(alsa, play):
    play(0.6)
    samples = np.concatenate(alsa.opened[0].blocks)
    assert np.abs(samples[-3 * 128 :]).max() == 0  # closing discards this much
    assert np.abs(np.diff(samples)).max() < 1.1 * CEILING * 2 * np.pi * 440 / 48000
    assert np.abs(samples).max() > 0.9 * CEILING


def test_a_note_does_not_outlast_its_motions(alsa, play):
    play(1, hands_until_s=0.6)
    samples = np.abs(np.concatenate(alsa.opened[0].blocks))
    assert samples[26000:28000].max() > 0.9 * CEILING
    assert samples[round(0.76 * 48000) :].max() < 0.001


def test_muted_play_writes_only_silence(alsa, play):
    assert play(0.5, muted=True).delay_s > 0
    assert not np.concatenate(alsa.opened[0].blocks).any()


def test_a_card_whose_level_is_not_yet_set_gets_only_silence(alsa, play):
    assert play(0.5, held=True).delay_s > 0
    assert not np.concatenate(alsa.opened[0].blocks).any()


def test_a_busy_card_is_tried_again_until_it_is_free(alsa, play, monkeypatch):
    alsa.refusal = os.strerror(errno.EBUSY)
    waits = []

    def wait(length_s):
        waits.append(length_s)
        alsa.refusal = os.strerror(errno.EBUSY) if len(waits) < 5 else None

    monkeypatch.setattr(device_loop, "time", SimpleNamespace(sleep=wait))
    play(0.6)
    assert len(waits) == 5
    assert np.abs(np.concatenate(alsa.opened[0].blocks)).max() > 0.9 * CEILING


def test_rare_underruns_keep_the_period():
    choice = PeriodChoice(128)
    assert not any(choice.raised_by_underrun(20.0 * turn, 128) for turn in range(10))


def test_the_period_climbs_from_what_was_granted_and_stops_at_its_limit():
    choice, periods = PeriodChoice(32), []
    for turn in range(30):
        if choice.raised_by_underrun(turn, max(48, choice.frames)):
            periods.append((turn, choice.frames))
    assert periods == [(0, 96), (1, 192), (4, 384), (7, 768), (10, 1536)]


def test_sound_times_are_smooth_and_follow_a_card_that_runs_fast():
    period_s = 128 / 48000
    true_s = 500 + np.arange(20000) * period_s * (1 - 200e-6)
    readings_s = true_s + np.random.default_rng(0).uniform(-0.001, 0.001, len(true_s))
    clock = SoundClock(period_s)
    errors_s = (np.array([clock.next_block_s(reading) for reading in readings_s]) - true_s)[200:]
    assert np.abs(errors_s).max() < 0.0003
    assert np.abs(np.diff(errors_s)).max() < 0.00001
