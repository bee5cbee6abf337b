"""Live play's main loop. It owns the settings, the stored state, the socket and the panel."""

import logging
import os
import selectors
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from appliance.commands import Command, Record
from appliance.devices.camera.factory import open_camera
from appliance.devices.camera.interface import CameraOpener
from appliance.errors import ThereminError
from appliance.gestures.actions import bound_command
from appliance.service.control.protocol import (
    Answer,
    AskStatus,
    Gesture,
    Part,
    Reply,
    Request,
    Status,
    Watch,
)
from appliance.service.control.server import Server
from appliance.service.ipc.channel import Link
from appliance.service.ipc.messages import REPORT_EVERY_S, Reports, VisionReport
from appliance.service.log import logging_to
from appliance.service.supervisor import status
from appliance.service.supervisor.command_handler import Desk
from appliance.service.supervisor.faults import Faults
from appliance.service.supervisor.instance_lock import claimed
from appliance.service.supervisor.panel_manager import PanelKeeper
from appliance.service.supervisor.record_process import Recorder
from appliance.service.supervisor.saved_state import LastGood, Memory
from appliance.service.supervisor.settings_reload import Reloading
from appliance.service.supervisor.status_led import Signalling
from appliance.service.supervisor.worker_group import Crew
from appliance.settings.file.source import Source, find_preset
from appliance.sound.cues import Cue
from appliance.storage.paths import BOX, Places, places
from appliance.system.signals import Stop, stop_on_signals

log = logging.getLogger(__name__)


@contextmanager
def playing(
    source: Source,
    write_log: Callable[[str], None],
    as_service: bool = False,
    camera: CameraOpener = open_camera,
    own: Places | None = None,
) -> Iterator["Supervisor"]:
    """Leaving the block fades the sound out. `own` keeps the run apart from the stored state."""
    with (
        claimed(places()),
        stop_on_signals() as stop,
        logging_to(write_log, as_service),
        ExitStack() as stack,
    ):
        yield Supervisor(stack, stop, source, as_service, camera, own or places())


class Supervisor:
    def __init__(
        self,
        stack: ExitStack,
        stop: Stop,
        source: Source,
        as_service: bool,
        camera: CameraOpener,
        where: Places,
    ) -> None:
        self._stop, self._source, self._as_service = stop, source, as_service
        self._began_s = time.monotonic()
        self.faults, self._memory = Faults(), Memory(where, source.path)
        stack.callback(self._memory.save, at_once=True)
        self._reloading = reloading = Reloading(source, self._memory, as_service)
        proven = (self._memory.last_good.value if as_service else None) or LastGood({})
        self._recorder = stack.enter_context(closing(Recorder(where.takes)))
        self.crew = crew = Crew(stack, camera, where.gestures, proven, reloading.last_ceiling_db)
        preset = source.preset and find_preset(source.preset, reloading.presets)
        self.desk = Desk(self._memory, reloading, self._recorder, crew.sends, preset)
        self._selector = stack.enter_context(selectors.DefaultSelector())
        self._server = stack.enter_context(closing(Server(self._selector, self._answer)))
        self._listen(where)
        presses: Link[Command] = stack.enter_context(closing(Link()))
        self._panel = stack.enter_context(closing(PanelKeeper(presses.send)))
        self._on_each(presses, self._obey_player)
        self._on_each(crew.gestures, self._follow_gesture)
        self._on_each(crew.views, self._server.publish)
        self._on_each(crew.sounds, self._server.publish)
        self._history, self._signalling = status.History(), Signalling()
        self._gesture: Gesture | None = None
        self._loads = 0
        self._announced: dict[str, str] = {}

    @property
    def reports(self) -> Reports | None:
        vision, audio = self.crew.vision.report, self.crew.audio.report
        return Reports(vision, audio) if vision and audio else None

    @property
    def progressing(self) -> bool:
        return all(keeper.progressing for keeper in self.crew.keepers)

    def statuses(self) -> Iterator[Status]:
        """Ten a second, until a signal asks to stop. Only the service outlasts a device's fault."""
        self._order()
        while True:
            self._turn()
            if self._stop.wanted or (self.crew.vision.finished and not self._as_service):
                return
            self._note_faults()
            now = self._status()
            self._announce(now)
            self._panel.show(self._signalling.light(now))
            self._server.publish(now)
            yield now
            due_s = time.monotonic() + REPORT_EVERY_S
            while (wait_s := due_s - time.monotonic()) > 0:
                for key, events in self._selector.select(wait_s):
                    key.data(events)

    def _status(self) -> Status:
        crew, desk, vision = self.crew, self.desk, self.crew.vision.report
        audio, outputs, take = crew.audio.report, crew.outputs.report, self._recorder.take
        calibration, faults = self._memory.calibration.value, self.faults.present
        unreported = "starting" if crew.outputs.orders else "off"
        return Status(
            state=status.state(vision, audio, faults, desk.choices.muted, bool(desk.calibrating)),
            pid=os.getpid(),
            as_service=self._as_service,
            uptime_s=time.monotonic() - self._began_s,
            config=status.text(self._source.path),
            camera=status.text(vision.camera) if vision else None,
            sound=status.sound(audio, crew.card) if audio else None,
            real_time=bool(audio and audio.real_time),
            network=status.text(vision.network) if vision else "not running",
            panel=self._panel.description,
            outputs=outputs.description if outputs else unreported,
            calibration=status.calibration(calibration, vision),
            muted=desk.choices.muted,
            preset=desk.preset,
            presets=tuple(self._reloading.presets),
            octave_shift=desk.octave_shift,
            recording=status.text(take) if take else None,
            heard=status.heard(vision if crew.vision.progressing else None, desk),
            figures=self._history.figures,
            faults=faults,
            last_fault=self.faults.last,
            progress=desk.progress,
            gesture=self._gesture,
        )

    def _turn(self) -> None:
        self._reloading.turn(self.desk.preset)
        if self._reloading.loads != self._loads:
            self._loads = self._reloading.loads
            self.crew.camera_fallback.problem = self.crew.card_fallback.problem = None
            log.info("Read %s again.", self._source.path)
        self.crew.turn(REPORT_EVERY_S, self.desk)
        self._follow_vision(self.crew.vision.report)
        for cue in self._recorder.turn(REPORT_EVERY_S):
            self.desk.sound(cue)
        self._history.add(self.crew.vision.report, self.crew.audio.report)
        self._order()
        self._panel.turn(self.desk.settings.panel)
        if self._as_service and not self._reloading.problem:
            proven = self.crew.camera_fallback.proven, self.crew.card_fallback.proven
            self._memory.last_good.value = LastGood(self._reloading.storable, *proven)
        self._memory.save()

    def _order(self) -> None:
        self.crew.order(self.desk, self._memory.calibration.value, self._server.watches)

    def _follow_vision(self, report: VisionReport | None) -> None:
        desk = self.desk
        desk.camera_works = report is not None
        if report is None:
            desk.abandon_calibration("The camera stopped. Calibrate again when it is back.")
            return
        if report.progress and report.progress[0] == desk.calibrating != 0:
            desk.advance_calibration(report.progress[1])

    def _follow_gesture(self, gesture: Gesture) -> None:
        log.debug("Gesture: %s, commanding: %s.", gesture.name, gesture.commanding)
        self._gesture, desk = gesture, self.desk
        command = bound_command(gesture.name or "", desk.settings) if gesture.commanding else None
        if gesture.arming:
            desk.sound(Cue.ARMED)
        # The recorder answers for itself, once it knows.
        elif command and self._obey_player(command) and not isinstance(command, Record):
            desk.sound(Cue.CONFIRMED)
        self._order()

    def _note_faults(self) -> None:
        crew, memory, vision = self.crew, self._memory, self.crew.vision.report
        # MIDI and OSC need no sound card.
        fatal = crew.camera_fault or (crew.outputs.orders is None and crew.sound_fault)
        if fatal and not self._as_service:
            raise ThereminError(fatal)
        fallbacks = (f.problem for f in (crew.camera_fallback, crew.card_fallback) if f.working)
        misfit = vision and not vision.calibration_fits
        for part, words in {
            Part.SOUND: crew.sound_fault,
            Part.CAMERA: crew.camera_fault,
            Part.SETTINGS: self._reloading.problem or next(filter(None, fallbacks), None),
            Part.STORAGE: memory.problem or memory.choices.damage,
            Part.CALIBRATION: status.MISFIT if misfit else memory.calibration.damage,
            Part.LIGHT: status.TOO_DARK if vision and vision.too_dark else None,
            Part.RECORDING: self._recorder.problem,
            Part.OUTPUTS: crew.outputs.report.problem
            if crew.outputs.report
            else crew.outputs.fault,
            Part.GESTURES: vision.gesture_problem if vision else None,
            Part.PANEL: self._panel.problem,
        }.items():
            self.faults.note(part, words and status.text(words))

    def _announce(self, now: Status) -> None:
        network = now.network if now.camera else None
        for name, words in (("Camera", now.camera), ("Network", network), ("Sound", now.sound)):
            if words and words != self._announced.get(name) and now.state != "starting":
                self._announced[name] = words
                log.info("%s: %s", name, words)

    def _answer(self, request: Request) -> Reply:
        if isinstance(request, AskStatus | Watch):
            self._order()
            return self._status()
        try:
            return Answer(True, status.text(self._obey(request)))
        except ThereminError as error:
            return Answer(False, status.text(error))

    def _obey_player(self, command: Command) -> bool:
        """A button or a gesture, whose refusal has to be heard. True if it was done."""
        try:
            self._obey(command)
        except ThereminError as error:
            log.warning("%s", error)
            self.desk.sound(Cue.REFUSED)
            return False
        return True

    def _obey(self, command: Command) -> str:
        log.debug("Command: %r", command)
        words = self.desk.obey(command)
        self._order()  # before saving, which a slow card can hold up
        self._memory.save()
        return f"{words} {self._memory.problem}" if self._memory.problem else words

    def _on_each(self, link: Link, act: Callable) -> None:
        def read(_events: int) -> None:
            for message in link.every():
                act(message)

        self._selector.register(link, selectors.EVENT_READ, read)

    def _listen(self, where: Places) -> None:
        try:
            self._server.listen(where.socket, shared=where == BOX)
        except OSError as error:
            log.warning("Other commands cannot reach this one: %s: %s", where.socket, error)
