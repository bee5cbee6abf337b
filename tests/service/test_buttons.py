"""The buttons and the LED of a running service, on gpiozero's mock pins."""

import time
from contextlib import contextmanager

import pytest

from appliance.calibration.geometry import CalibrationStep
from appliance.commands import ResetCalibration
from appliance.devices.panel import driver
from appliance.devices.panel.led_patterns import LedSignal
from appliance.service.supervisor import switches
from appliance.service.supervisor.main_loop import playing
from appliance.settings.file.source import Source
from appliance.settings.schema.panel import Panel
from appliance.storage.paths import app_paths
from tests.support.box import NOTE
from tests.support.calibration_poses import HIGH, LOW
from tests.support.processes import TIMEOUT_S

gpiozero = pytest.importorskip("gpiozero")
PINS = Panel()


class ButtonPresser:
    """Presses the mock buttons, and runs the supervisor until a condition holds."""

    def __init__(self, supervisor, lights):
        self.supervisor, self.lights, self._statuses = supervisor, lights, supervisor.statuses()

    def until(self, condition):
        deadline_s = time.monotonic() + TIMEOUT_S
        while not condition(status := next(self._statuses)):
            assert time.monotonic() < deadline_s, status
        return status

    def until_step(self, step):
        return self.until(lambda status: status.progress and status.progress.step == step)

    def press(self, number):
        pin = gpiozero.Device.pin_factory.pin(number)
        pin.drive_low()
        pin.drive_high()


@pytest.fixture
def switched_on(box, monkeypatch):
    from gpiozero.pins.mock import MockFactory

    monkeypatch.setattr(gpiozero.Device, "pin_factory", MockFactory())
    for name, value in box.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(box.environment["PYTHONPATH"].split(":")[0])
    lights, show = [], driver.PanelDevice.show
    monkeypatch.setattr(
        driver.PanelDevice, "show", lambda self, light: (lights.append(light), show(self, light))
    )

    @contextmanager
    def switch_on():
        with playing(Source(), print, as_service=True) as supervisor:
            player = ButtonPresser(supervisor, lights)
            player.until(lambda status: status.state == "playing")
            yield player

    return switch_on


def test_one_press_calibrates_and_a_reset_can_be_undone(box, switched_on):
    with switched_on() as player:
        player.press(PINS.calibrate_pin)
        box.camera(hands=())
        for step, hands in (CalibrationStep.LOW_POSE, LOW), (CalibrationStep.HIGH_POSE, HIGH):
            player.until_step(step)
            box.camera(hands=hands)
        player.until_step(CalibrationStep.DONE)
        assert {LedSignal.HANDS_AWAY, LedSignal.LOW_POSE, LedSignal.HIGH_POSE} <= set(player.lights)
    stored = app_paths().calibration.read_bytes()

    with switched_on() as player:
        # An outline may lie 2 px in, on a shading edge. Uncalibrated, this would be 750 Hz.
        player.until(lambda status: status.heard.pitch_hz == pytest.approx(880, rel=0.02))
        player.press(PINS.calibrate_pin)
        player.until_step(CalibrationStep.HANDS_AWAY)
        box.camera(hung=True)
        player.until_step(CalibrationStep.REFUSED)
        player.until(lambda _: player.lights[-1] == LedSignal.CAMERA_FAULT)
        assert LedSignal.REFUSED in player.lights
        assert app_paths().calibration.read_bytes() == stored

        for wanted in "none", "made with":
            player.supervisor.handler.apply(ResetCalibration(undo=None))
            assert player.until(lambda _: True).calibration.startswith(wanted)
            assert app_paths().calibration.exists() == (wanted != "none")
        assert app_paths().calibration.read_bytes() == stored


def test_a_footswitch_is_held_and_the_led_counts_the_song(box, switched_on, monkeypatch):
    counts = []
    monkeypatch.setattr(driver.PanelDevice, "flash", lambda _, pattern: counts.append(pattern))
    monkeypatch.setattr(switches, "LONGEST_PRESS_S", 0.2)
    box.write_settings("[panel.actions]\n'gpio 17' = 'mute'\n'gpio 17 hold' = 'song 3'\n")
    with switched_on() as player:
        gpiozero.Device.pin_factory.pin(17).drive_low()
        assert not player.until(lambda status: status.preset == status.presets[2]).muted
        assert [count.count("##") for count in counts] == [3]
        gpiozero.Device.pin_factory.pin(PINS.calibrate_pin).drive_low()
        player.until(lambda _: player.lights[-1] == LedSignal.LONG_HOLD)
        gpiozero.Device.pin_factory.pin(PINS.calibrate_pin).drive_high()
        assert player.until(lambda _: player.lights[-1] == LedSignal.READY).progress is None


def test_the_mute_and_preset_buttons(box, switched_on):
    box.camera(hands=NOTE)
    with switched_on() as player:
        player.until(lambda _: box.listener.level() > 0.1)
        player.press(PINS.mute_pin)
        player.until(lambda _: box.listener.level() == 0 and player.lights[-1] == LedSignal.MUTED)
        player.press(PINS.preset_pin)
        player.until(lambda status: status.preset == status.presets[1])
        player.press(PINS.mute_pin)
        player.until(lambda _: box.listener.level() > 0.05 and player.lights[-1] == LedSignal.READY)


def test_the_preset_button_pairs_a_phone_only_while_the_page_is_on(box, switched_on):
    with switched_on() as player:
        pin = gpiozero.Device.pin_factory.pin(PINS.preset_pin)
        pin.drive_low()
        player.until(lambda status: status.preset == status.presets[1])  # before it is let go
        pin.drive_high()
        box.write_settings("[remote]\nenabled = true\n")
        player.until(lambda _: player.supervisor.handler.settings.remote.enabled)
        gpiozero.Device.pin_factory.pin(PINS.preset_pin).drive_low()
        status = player.until(lambda status: status.pair_presses)
        assert (status.pair_presses, status.preset) == (1, status.presets[1])
