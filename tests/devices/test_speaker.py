import errno
import shutil
import sys
import time

import numpy as np
import pytest

from appliance.devices.audio import pcm_format, speaker
from appliance.devices.audio.speaker import open_speaker
from appliance.errors import ThereminError
from tests.support.processes import until
from tools.bench.clocked_device import DEVICE, clocked_device

RAMP = np.linspace(-1, 1, 64, dtype=np.float32)


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """Real ALSA, with devices that refuse S16 or stereo and write what they hear to a file."""
    pytest.importorskip("alsaaudio")
    (tmp_path / "alsa.conf").write_text(f"""
        pcm.nothing {{ type null }}
        pcm.tape {{ type file slave.pcm nothing file "{tmp_path}/tape" format raw }}
        pcm.floats {{ type lfloat slave {{ pcm tape format S16_LE }} }}
        pcm.telephone {{ type mulaw slave {{ pcm nothing format S16_LE }} }}
        pcm.to_s16 {{ type linear slave {{ pcm tape format S16_LE }} }}
    """)
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    return lambda: np.fromfile(tmp_path / "tape", "<i2").reshape(-1, 2) / 32768


def failure(device="hw:0"):
    with pytest.raises(ThereminError) as caught, open_speaker(device, 48000, 64) as output:
        output.wait()
        output.write(RAMP)
    return str(caught.value)


@pytest.mark.parametrize(
    "name",
    [
        *("S8", "U8", "S16_LE", "S16_BE", "U16_LE"),
        *("S24_LE", "S24_BE", "S24_3LE", "S24_3BE", "S32_LE", "U32_BE"),
    ],
)
def test_alsa_reads_back_every_integer_format(plugins, name):
    import alsaaudio

    code = getattr(alsaaudio, f"PCM_FORMAT_{name}")
    pcm = alsaaudio.PCM(device="to_s16", format=code, channels=2, periodsize=64)
    assert pcm.write(pcm_format.encode(RAMP, name, 2)) == len(RAMP)
    pcm.close()
    step = 1 / 100 if name in ("S8", "U8") else 1e-4
    assert plugins() == pytest.approx(np.stack([RAMP, RAMP], axis=1), abs=1.5 * step)


def test_a_device_that_refuses_s16_is_written_in_what_it_granted(plugins):
    with open_speaker("floats", 48000, 64) as output:
        assert output.mode.format_name == "FLOAT_LE"
        output.write(RAMP / 2)
    assert plugins()[:, 1] == pytest.approx(RAMP / 2, abs=1e-4)


def test_a_format_that_is_not_linear_is_refused(plugins):
    assert "takes only MU_LAW" in failure("telephone")


def test_an_unknown_device_is_named(plugins):
    assert "Cannot open sound device 'nowhere': No such file" in failure("nowhere")


def test_a_device_with_no_clock_is_paced(plugins, monkeypatch):
    slept_s = []
    monkeypatch.setattr(time, "monotonic", lambda: 100 + sum(slept_s))
    monkeypatch.setattr(time, "sleep", slept_s.append)
    with open_speaker("nothing", 48000, 480) as output:
        for _ in range(100):
            output.wait()
            output.write(np.zeros(480, np.float32))
    assert sum(slept_s) == pytest.approx(1, abs=0.05)


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs PulseAudio")
def test_a_real_underrun_is_seen_and_mended(monkeypatch):
    pytest.importorskip("alsaaudio")
    with clocked_device() as variables:
        monkeypatch.setenv("PULSE_SERVER", variables["PULSE_SERVER"])
        with open_speaker(DEVICE, 48000, 8192) as output:
            output.prefill()
            until(lambda: output.wait() is None, 0.05)  # nothing more is written
            output.prefill()
            assert output.wait() > 0
            assert output.write(np.zeros(8192, np.float32))


@pytest.mark.parametrize(
    ("cause", "hint"),
    [
        ("Device or resource busy", "Close the program"),
        ("Permission denied", "usermod -aG audio"),
        ("No such file or directory", "No sound card was found"),
    ],
)
def test_each_refusal_names_its_hint(alsa, monkeypatch, cause, hint):
    monkeypatch.setattr(speaker, "playback_cards", list)
    alsa.refusal = cause
    message = failure()
    assert cause in message
    assert hint in message


def test_missing_pyalsaaudio_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "alsaaudio", None)
    assert "libasound2-dev" in failure()


def test_a_card_unplugged_while_writing_is_closed_and_named(alsa):
    alsa.before_write = lambda pcm: setattr(pcm, "unplugged", True)
    assert "'hw:0' failed: No such device." in failure()
    assert alsa.opened[0].closed


@pytest.mark.parametrize(("room", "cause"), [(0, "stopped taking"), (-errno.ENODEV, "No such")])
def test_waiting_on_a_dead_card_ends(alsa, monkeypatch, room, cause):
    monkeypatch.setattr(speaker, "WAKE_S", 0)
    alsa.PCM.avail = lambda pcm: room
    assert cause in failure()


@pytest.mark.parametrize(("periods_taken", "timeout_s"), [(0, 3), (2, 1)])
def test_a_card_may_be_slow_to_wake_but_not_to_go_on(alsa, monkeypatch, periods_taken, timeout_s):
    now_s = [0.0]

    def full():
        now_s[0] += 0.25
        return 0

    monkeypatch.setattr(time, "monotonic", lambda: now_s[0])
    stalled = pytest.raises(ThereminError, match="stopped taking samples")
    with stalled, open_speaker("hw:0", 48000, 64) as output:
        output.prefill()
        for _ in range(periods_taken):
            output.write(RAMP)
        alsa.opened[0].avail = full
        output.wait()
    assert now_s[0] == timeout_s + 0.25
