"""Live play's main loop. It owns the settings, the stored state, the socket and the panel."""

import logging
import os
import selectors
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from appliance.commands import Command, Record, SwitchEdge
from appliance.devices.camera.factory import open_camera
from appliance.devices.camera.interface import CameraOpener
from appliance.devices.panel.led_patterns import LedSignal
from appliance.errors import ThereminError
from appliance.service.control import protocol
from appliance.service.control.protocol import Answer, Gesture, Status, Subsystem
from appliance.service.control.server import Server
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import REPORT_EVERY_S, Glimpse, Reports, VisionReport
from appliance.service.log import logging_to
from appliance.service.supervisor import status
from appliance.service.supervisor.command_handler import CommandHandler
from appliance.service.supervisor.faults import Faults
from appliance.service.supervisor.instance_lock import instance_lock
from appliance.service.supervisor.mixer_manager import MixerManager
from appliance.service.supervisor.panel_manager import PanelManager
from appliance.service.supervisor.pedals import Pedals
from appliance.service.supervisor.practice_control import PracticeControl
from appliance.service.supervisor.record_process import Recorder
from appliance.service.supervisor.saved_state import LastGood, SavedState
from appliance.service.supervisor.settings_reload import SettingsReloader
from appliance.service.supervisor.status_led import StatusLed
from appliance.service.supervisor.worker_group import WorkerGroup
from appliance.settings.file.source import Source, find_preset
from appliance.sound.cues import Cue
from appliance.storage.paths import BOX, AppPaths, app_paths
from appliance.system.signals import StopFlag, stop_on_signals

log = logging.getLogger(__name__)


@contextmanager
def playing(
    source: Source,
    write_log: Callable[[str], None],
    as_service: bool = False,
    camera: CameraOpener = open_camera,
    own: AppPaths | None = None,
) -> Iterator["Supervisor"]:
    """Starts live play, and fades it out on exit. `own` replaces the usual state folders."""
    with (
        instance_lock(app_paths()),
        stop_on_signals() as stop,
        logging_to(write_log, as_service),
        ExitStack() as stack,
    ):
        yield Supervisor(stack, stop, source, as_service, camera, own or app_paths())


class Supervisor:
    """Connects the settings, commands, workers and clients, and ticks ten times a second."""

    def __init__(
        self,
        stack: ExitStack,
        stop: StopFlag,
        source: Source,
        as_service: bool,
        camera: CameraOpener,
        where: AppPaths,
    ) -> None:
        self._stop, self._source, self._as_service = stop, source, as_service
        self._began_s = time.monotonic()
        self.faults, self._saved = Faults(), SavedState(where, source.path)
        stack.callback(self._saved.save, at_once=True)
        self._reloader = reloader = SettingsReloader(source, self._saved, as_service)
        last_good = (self._saved.last_good.value if as_service else None) or LastGood({})
        self._recorder = stack.enter_context(closing(Recorder(where.takes, self._client_takes)))
        self._mixer = MixerManager(self._saved, on_box=as_service and where == BOX)
        stack.callback(self._mixer.close)
        self.workers = workers = WorkerGroup(
            stack, camera, self._mixer, where.gestures, last_good, reloader.last_ceiling_db
        )
        preset = source.preset and find_preset(source.preset, reloader.presets)
        self._practice = practice = stack.enter_context(
            closing(PracticeControl(workers.track, source.path.parent, self._cue))
        )
        self.handler = CommandHandler(
            self._saved, reloader, self._recorder, workers.sends, practice, preset
        )
        self._selector = stack.enter_context(selectors.DefaultSelector())
        self._server = stack.enter_context(closing(Server(self._selector, self._answer)))
        self._listen(where)
        presses: Channel[SwitchEdge] = stack.enter_context(closing(Channel()))
        self._panel = stack.enter_context(closing(PanelManager(presses.send)))
        self._pedals = Pedals(workers.midi_in)
        self._on_each(presses, lambda edge: self._apply_all(self._panel.switches.follow(edge)))
        self._on_each(workers.pedals, lambda edge: self._apply_all(self._pedals.follow(edge)))
        self._on_each(workers.gestures, self._follow_gesture)
        self._on_each(workers.views, self._server.publish)
        self._on_each(workers.glimpses, self._publish_reading)
        self._on_each(workers.sounds, self._server.publish)
        self._history, self._led = status.History(), StatusLed()
        self._gesture: Gesture | None = None
        self._loads = 0
        self._announced: dict[str, str] = {}

    @property
    def reports(self) -> Reports | None:
        vision, audio = self.workers.vision.report, self.workers.audio.report
        return Reports(vision, audio) if vision and audio else None

    @property
    def progressing(self) -> bool:
        return all(monitor.progressing for monitor in self.workers.monitors)

    def statuses(self) -> Iterator[Status]:
        """Runs the loop, and yields a status each tick. Outside the service, a fault ends it."""
        self._order()
        while True:
            self._tick()
            if self._stop.wanted or (self.workers.vision.finished and not self._as_service):
                return
            self._note_faults()
            now = self._status()
            self._announce(now)
            light, warning = self._led.light(now), self._panel.switches.warning(time.monotonic())
            self._panel.show(LedSignal.LONG_HOLD if warning else light)
            self._server.publish(now)
            if any(watch.settings for watch in self._server.watches):
                self._server.publish(status.in_force(self.handler))
            yield now
            due_s = time.monotonic() + REPORT_EVERY_S
            while (wait_s := due_s - time.monotonic()) > 0:
                for key, events in self._selector.select(wait_s):
                    key.data(events)

    def _status(self) -> Status:
        workers, handler, vision = self.workers, self.handler, self.workers.vision.report
        audio, outputs = workers.audio.report, workers.outputs.report
        take, songs = next(iter(self._recorder.recording), None), self._reloader.set_list.names
        calibration, faults = self._saved.calibration.value, self.faults.present
        unreported = "starting" if workers.outputs.orders else "off"
        return Status(
            state=status.state(
                vision, audio, faults, handler.choices.muted, bool(handler.calibrating)
            ),
            pid=os.getpid(),
            as_service=self._as_service,
            uptime_s=time.monotonic() - self._began_s,
            config=status.text(self._source.path.absolute()),
            camera=status.text(vision.camera) if vision else None,
            sound=status.sound(audio, workers.card) if audio else None,
            real_time=bool(audio and audio.real_time),
            network=status.text(vision.network) if vision else "not running",
            panel=self._panel.description,
            outputs=outputs.description if outputs else unreported,
            calibration=status.calibration(calibration, vision),
            muted=handler.choices.muted,
            preset=handler.preset,
            presets=tuple(self._reloader.presets),
            octave_shift=handler.octave_shift,
            recording=status.text(take) if take else None,
            heard=status.heard(vision if workers.vision.progressing else None, handler),
            figures=self._history.figures,
            faults=faults,
            last_fault=self.faults.last,
            progress=handler.progress,
            gesture=self._gesture,
            practice=self._practice.status,
            mixer=self._mixer.reading,
            set_list=songs,
            song=handler.song if songs else None,
            midi_in=status.text(self._pedals.description),
            pedal=self._pedals.last,
            pair_presses=handler.pair_presses,
            take_stops=self._recorder.stops,
        )

    def _client_takes(self) -> list[str]:
        return [watch.take for watch in self._server.watches if watch.take]

    def _tick(self) -> None:
        # This comes first, while every release that has happened has been read.
        now_s = time.monotonic()
        self._apply_all([*self._panel.switches.held(now_s), *self._pedals.held(now_s)])
        if self.handler.shutdown.tick(REPORT_EVERY_S):
            self.handler.sound(Cue.REFUSED)
        self._reloader.tick(self.handler.preset)
        if self._reloader.loads != self._loads:
            self._loads = self._reloader.loads
            self.workers.camera_fallback.problem = self.workers.card_fallback.problem = None
            log.info("Read %s again.", self._source.path)
        self.workers.tick(REPORT_EVERY_S, self.handler)
        self._follow_vision(self.workers.vision.report)
        for cue in self._recorder.tick(REPORT_EVERY_S):
            self.handler.sound(cue)
        tone, light = self.handler.count.tick()
        if tone:
            self.handler.sound(tone)
        if light:
            self._panel.flash(light)
        seen = None if self.handler.calibrating else self.workers.vision.report
        muted = self.handler.choices.muted
        self._practice.tick(REPORT_EVERY_S, seen, self.workers.audio.report, muted)
        self._history.add(self.workers.vision.report, self.workers.audio.report)
        self._order()
        self._panel.tick(self.handler.settings)
        if self._as_service and not self._reloader.problem:
            last_good = self.workers.camera_fallback.last_good, self.workers.card_fallback.last_good
            self._saved.last_good.value = LastGood(self._reloader.storable, *last_good)
        self._saved.save()

    def _cue(self, cue: Cue) -> None:
        self.handler.sound(cue)

    def _order(self) -> None:
        learning = any(watch.learning for watch in self._server.watches)
        self._pedals.order(self.handler.settings.midi_in, learning)
        self._practice.follow(self.handler.settings)
        self.workers.order(self.handler, self._saved.calibration.value, self._server.watches)

    def _follow_vision(self, report: VisionReport | None) -> None:
        handler = self.handler
        handler.camera_works = report is not None
        if report is None:
            handler.abandon_calibration("The camera stopped. Calibrate again when it is back.")
            return
        if report.progress and report.progress[0] == handler.calibrating != 0:
            handler.advance_calibration(report.progress[1])

    def _publish_reading(self, glimpse: Glimpse) -> None:
        self._server.publish(protocol.Reading(status.heard(glimpse, self.handler)))

    def _follow_gesture(self, gesture: Gesture) -> None:
        log.debug("Gesture: %s, commanding: %s.", gesture.name, gesture.commanding)
        self._gesture, handler = gesture, self.handler
        command = gesture.commanding and handler.settings.gestures.command_for(gesture.name)
        if gesture.arming:
            handler.sound(Cue.ARMED)
        # The recorder gives its own cue, once it knows that the take has begun.
        elif command and self._apply_with_cue(command) and not isinstance(command, Record):
            handler.sound(Cue.CONFIRMED)
        self._order()

    def _note_faults(self) -> None:
        workers, saved, vision = self.workers, self._saved, self.workers.vision.report
        outputs = workers.outputs  # MIDI and OSC can play on without a sound card
        fatal = workers.camera_fault or (outputs.orders is None and workers.sound_fault)
        if fatal and not self._as_service:
            raise ThereminError(fatal)
        fallbacks = (
            f.problem for f in (workers.camera_fallback, workers.card_fallback) if f.working
        )
        misfit = vision and not vision.calibration_fits
        for part, message in {
            Subsystem.SOUND: workers.sound_fault or self._mixer.problem,
            Subsystem.CAMERA: workers.camera_fault,
            Subsystem.SETTINGS: self._reloader.problem or next(filter(None, fallbacks), None),
            Subsystem.STORAGE: saved.problem or saved.choices.damage,
            Subsystem.CALIBRATION: status.MISFIT if misfit else saved.calibration.damage,
            Subsystem.LIGHT: status.TOO_DARK if vision and vision.too_dark else None,
            Subsystem.RECORDING: self._recorder.problem,
            Subsystem.SET_LIST: self._reloader.set_list.problem,
            Subsystem.BACKING: self._practice.problem,
            Subsystem.OUTPUTS: outputs.report.problem if outputs.report else outputs.fault,
            Subsystem.MIDI_IN: self._pedals.problem,
            Subsystem.GESTURES: vision.gesture_problem if vision else None,
            Subsystem.PANEL: self._panel.problem,
            Subsystem.SHUTDOWN: self.handler.shutdown.problem,
        }.items():
            self.faults.note(part, message and status.text(message))

    def _announce(self, now: Status) -> None:
        network = now.network if now.camera else None
        for name, message in (("Camera", now.camera), ("Network", network), ("Sound", now.sound)):
            if message and message != self._announced.get(name) and now.state != "starting":
                self._announced[name] = message
                log.info("%s: %s", name, message)

    def _answer(self, request: protocol.Request) -> protocol.Reply:
        if isinstance(request, protocol.AskStatus | protocol.Watch):
            self._order()
            return self._status()
        try:
            return Answer(True, status.text(self._apply(request)))
        except ThereminError as error:
            return Answer(False, status.text(error))

    def _apply_all(self, commands: list[Command]) -> None:
        for command in commands:
            self._apply_with_cue(command)

    def _apply_with_cue(self, command: Command) -> bool:
        """Runs a switch's or gesture's command, and sounds a cue if it fails. True if done."""
        try:
            self._apply(command)
        except ThereminError as error:
            log.warning("%s", error)
            self.handler.sound(Cue.REFUSED)
            return False
        return True

    def _apply(self, command: Command) -> str:
        log.debug("Command: %r", command)
        message = self.handler.apply(command)
        self._order()  # before saving, which a slow card can hold up
        self._saved.save()
        return f"{message} {self._saved.problem}" if self._saved.problem else message

    def _on_each(self, channel: Channel, act: Callable) -> None:
        def read(_events: int) -> None:
            for message in channel.every():
                act(message)

        self._selector.register(channel, selectors.EVENT_READ, read)

    def _listen(self, where: AppPaths) -> None:
        try:
            self._server.listen(where.socket, shared=where == BOX)
        except OSError as error:
            log.warning("Other commands cannot reach this one: %s: %s", where.socket, error)
