"""Carries out the commands from buttons, pedals, gestures and the control socket."""

import logging

from appliance import commands
from appliance.calibration.geometry import CalibrationStep, Progress
from appliance.commands import Command
from appliance.errors import ThereminError
from appliance.service.ipc.channel import Channel
from appliance.service.supervisor.practice_control import PracticeControl
from appliance.service.supervisor.record_process import Recorder
from appliance.service.supervisor.saved_state import Choices, SavedState
from appliance.service.supervisor.settings_reload import SettingsReloader
from appliance.service.supervisor.shutdown import ShutdownRequest
from appliance.service.supervisor.song_count import SongCount
from appliance.settings.file.adjustments import Adjustments
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import find_preset
from appliance.settings.octave_shift import MAX_SHIFT, shifted
from appliance.settings.schema import Settings
from appliance.sound.cues import Cue
from appliance.storage.paths import app_paths

MAX_CUES = 4
log = logging.getLogger(__name__)
CUES = {
    CalibrationStep.HANDS_AWAY: Cue.HANDS_AWAY,
    CalibrationStep.LOW_POSE: Cue.LOW_POSE,
    CalibrationStep.HIGH_POSE: Cue.HIGH_POSE,
    CalibrationStep.DONE: Cue.CALIBRATED,
    CalibrationStep.REFUSED: Cue.REFUSED,
}


class CommandHandler:
    """Holds what commands change: the preset, octave shift, pending cues and calibration."""

    def __init__(
        self,
        saved: SavedState,
        reloader: SettingsReloader,
        recorder: Recorder,
        sends: Channel[commands.SendMidi | commands.SendOsc],
        practice: PracticeControl,
        preset: str | None,
    ) -> None:
        """`preset` is for this run only, until the player chooses another."""
        self._saved, self._reloader, self._recorder = saved, reloader, recorder
        self._sends, self._passing_preset = sends, preset
        self.choose, self.practice = saved.choose, practice
        self._shifted = 0, 0  # from this `tuning.octave`, by so many octaves
        self.count, self.shutdown = SongCount(), ShutdownRequest(app_paths())
        self._adjustments: dict[str, Adjustments] = {}
        self.cues: tuple[tuple[int, Cue], ...] = ()
        self.camera_works = False
        self.pair_presses = 0
        self.calibrating = self._calibrations = 0
        self.progress: Progress | None = None

    @property
    def choices(self) -> Choices:
        return self._saved.chosen

    @property
    def preset(self) -> str:
        name = self._passing_preset or self.choices.preset
        # The file may have changed the letter case of a preset's name.
        spelt = (each for each in self._reloader.presets if each.casefold() == name.casefold())
        return next(spelt, PLAIN)

    @property
    def adjustments(self) -> Adjustments:
        """The chosen preset's. Each preset keeps its own until the service stops."""
        saved = self._reloader.presets[preset := self.preset]
        adjustments = self._adjustments.setdefault(preset, Adjustments(saved))
        adjustments.follow(saved)
        return adjustments

    @property
    def song(self) -> int | None:
        """The place in the set list, or among all the presets without one."""
        return self._reloader.set_list.number_of(self.preset, self.choices.song)

    @property
    def octave_shift(self) -> int:
        """A new octave in the file ends it, or a shift saved as a preset would count twice."""
        if self._shifted[0] != (written := self._reloader.presets[self.preset].tuning.octave):
            self._shifted = written, 0
        return self._shifted[1]

    @property
    def settings(self) -> Settings:
        return shifted(self.adjustments.settings, self.octave_shift)

    def sound(self, cue: Cue) -> None:
        number = self.cues[-1][0] + 1 if self.cues else 0
        self.cues = (*self.cues, (number, cue))[-MAX_CUES:]

    def apply(self, command: Command) -> str:
        """Returns a message that says what was done, or raises the reason why not."""
        match command:
            case commands.Mute(on):
                self.choose(muted=not self.choices.muted if on is None else on)
                return "Muted." if self.choices.muted else "Unmuted."
            case commands.ChoosePreset(name):
                return self._step(1) if name is None else self._choose_preset(name)
            case commands.PreviousPreset():
                return self._step(-1)
            case commands.ChooseSong(number):
                return self._choose_preset(self._reloader.set_list.preset_of(number), number)
            case commands.AnnounceSong():
                if not self.song:
                    raise ThereminError(f"The preset {self.preset} is not in the set list.")
                return self._announce(aloud=True)
            case commands.ShiftOctave(by):
                if abs(self.settings.tuning.octave + by) > MAX_SHIFT:
                    raise ThereminError(f"The shift goes no further than {MAX_SHIFT} octaves.")
                shift = self.octave_shift + by
                self._shifted = self._shifted[0], shift
                return f"Octave {self.settings.tuning.octave:+d}."
            case commands.Trim(by_cents):
                trim_cents = self.settings.tuning.trim_cents + by_cents
                self.adjustments.add({"tuning.trim_cents": trim_cents})
                return f"Trim {trim_cents:+g} cents."
            case commands.Adjust(values):
                self.adjustments.add(values)
                return "Adjusted."
            case commands.Revert():
                self._adjustments.pop(self.preset, None)
                return f"{self.preset} is as it was saved."
            case commands.Calibrate():
                return self._calibrate()
            case commands.CancelCalibration():
                self.abandon_calibration("The calibration was cancelled.")
                return "Cancelled."
            case commands.AdoptCalibration(calibration):
                self.calibrating, self._saved.calibration.value = 0, calibration
                return "The calibration is in use."
            case commands.ResetCalibration(undo):
                return self._reset_calibration(undo)
            case commands.Record(on):
                return self._recorder.switch(on, self.settings.stage.film_takes)
            case commands.DeleteTake(name):
                return self._recorder.delete(name)
            case commands.ShutDown():
                return self.shutdown.make()
            case commands.PairPhone():
                self.pair_presses += 1
                return "A phone that is waiting may pair."
            case commands.SendMidi() | commands.SendOsc():
                return self._send(command)
            case _:
                return self.practice.apply(command, self.choices.muted)

    def advance_calibration(self, progress: Progress) -> None:
        if not self.progress or progress.step != self.progress.step:
            self.sound(CUES[progress.step])
        self.progress = progress
        if progress.ended:
            self.calibrating = 0
            self._saved.calibration.value = progress.calibration or self._saved.calibration.value
            log.info("Calibration %s: %s", progress.step.value, progress.message)

    def abandon_calibration(self, why: str) -> None:
        if self.calibrating:
            self.advance_calibration(Progress(CalibrationStep.REFUSED, why))

    def _step(self, step: int) -> str:
        number = self._reloader.set_list.beside(self.preset, self.choices.song, step)
        return self.apply(commands.ChooseSong(number))

    def _choose_preset(self, name: str, number: int | None = None) -> str:
        songs, last = self._reloader.set_list, self.choices.song
        preset = find_preset(name, self._reloader.presets)
        song = (number or songs.number_of(preset, last) or last) if songs.names else 0
        self.choose(preset=preset, song=song)
        self._shifted, self._passing_preset = (0, 0), None
        when, private = self.settings.stage.announce, self.settings.tuning.preview
        return self._announce(when == "always" or (when == "earpiece" and private))

    def _announce(self, aloud: bool) -> str:
        self.count.start(self.song or 0, aloud)
        songs = self._reloader.set_list.names
        place = f", song {self.song} of {len(songs)}" if songs and self.song else ""
        return f"Preset {self.preset}{place}."

    def _calibrate(self) -> str:
        if not self.camera_works:
            raise ThereminError("The camera is not working. `theremin status` says why.")
        self._calibrations += 1
        self.calibrating, self.progress = self._calibrations, None
        return "Calibrating."

    def _reset_calibration(self, undo: bool | None) -> str:
        present, reset = self._saved.calibration, self._saved.reset_calibration
        self.calibrating, self.progress = 0, None
        if undo or (undo is None and reset.value and not present.value):
            if not reset.value:
                raise ThereminError("There is no reset to undo.")
            present.value, reset.value = reset.value, present.value
            self.sound(Cue.CALIBRATED)
            return "The calibration is back."
        if not present.value:
            raise ThereminError("There is no calibration to reset.")
        present.value, reset.value = None, present.value
        self.sound(Cue.RESET)
        return "The calibration is reset. `theremin calibrate --undo` brings it back."

    def _send(self, command: commands.SendMidi | commands.SendOsc) -> str:
        if isinstance(command, commands.SendMidi) and not self.settings.midi.enabled:
            raise ThereminError("MIDI is off. Set midi.enabled to true.")
        if isinstance(command, commands.SendOsc) and not self.settings.osc.address:
            raise ThereminError("OSC is off. Set osc.address.")
        self._sends.send(command)
        return "Sent."
