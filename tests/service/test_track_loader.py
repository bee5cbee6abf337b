"""Backing tracks of every kind become the same frames, or a reason."""

import numpy as np
import pytest
import soundfile

from appliance.service.ipc.track_memory import FRAME_BYTES, mapped, new_track_memory
from appliance.service.supervisor import track_loader


@pytest.fixture
def decoded(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(track_loader.os, "nice", lambda _: 0)

    def decode(name, length_s, rate_hz=48000, channels=1):
        tone = 0.5 * np.sin(np.arange(round(length_s * rate_hz)) * (2 * np.pi * 500 / rate_hz))
        soundfile.write(tmp_path / name, np.outer(tone, np.ones(channels)), rate_hz)
        with new_track_memory() as memory:
            memory.truncate(3 * 48000 * FRAME_BYTES)
            track_loader.decode(tmp_path / name, 48000, memory)
            return mapped(memory)[: int(capsys.readouterr().out)] / 32767

    return decode


@pytest.mark.parametrize(
    ("name", "rate_hz", "channels"),
    [("a: b.wav", 8000, 1), ("é.mp3", 44100, 2), ("a.ogg", 48000, 1)],
)
def test_a_track_keeps_its_length_pitch_and_level(decoded, name, rate_hz, channels):
    frames = decoded(name, 2, rate_hz, channels)
    assert len(frames) == pytest.approx(96000, abs=256)  # FFmpeg drops half a Vorbis block
    assert np.abs(np.fft.rfft(frames[:48000], axis=0)).argmax(axis=0).tolist() == [500, 500]
    assert frames.std(axis=0) == pytest.approx(0.5**1.5, rel=0.05)


@pytest.mark.parametrize(("length_s", "reason"), [(3.1, "longer than 0.05 min"), (0.05, "shorter")])
def test_a_track_beyond_the_limits_is_refused(decoded, length_s, reason):
    with pytest.raises(SystemExit, match=reason):
        decoded("a.wav", length_s)


def test_a_missing_track_is_named_before_the_gig(theremin):
    assert "No such file" in theremin("config", "set", "presets.a.backing.file", "song.mp3").err
    status, out, _ = theremin("config", "check")
    assert (status, "song.mp3: No such file" in out) == (0, True)
