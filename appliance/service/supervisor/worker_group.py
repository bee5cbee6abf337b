"""The workers, the channels between them, and the devices that they are told to open."""

import signal
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from appliance.calibration.geometry import Calibration
from appliance.commands import SendMidi, SendOsc, SwitchEdge
from appliance.devices.audio.sound_cards import Card, choose
from appliance.devices.camera.interface import CameraOpener
from appliance.errors import ThereminError
from appliance.service.control.protocol import FrameView, Gesture, SoundChunk, Watch
from appliance.service.ipc import messages
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.device_settings import with_camera_of, with_card_of, without_gestures
from appliance.service.ipc.track_memory import new_track_memory
from appliance.service.supervisor.command_handler import CommandHandler
from appliance.service.supervisor.device_fallback import DeviceFallback
from appliance.service.supervisor.mixer_manager import MixerManager
from appliance.service.supervisor.saved_state import LastGood
from appliance.service.supervisor.worker_monitor import WorkerMonitor
from appliance.settings.schema import outputs
from appliance.sound.ramp import RISE_S

CARD_TICKS = 10  # how often the list of sound cards is read again


class WorkerGroup:
    """Turns the settings and commands into orders for the vision, audio and outputs workers."""

    def __init__(
        self,
        stack: ExitStack,
        open_camera: CameraOpener,
        mixer: MixerManager,
        gesture_store: Path,
        last_good: LastGood,
        heard_db: float,
    ) -> None:
        """`heard_db` is the ceiling that played last."""

        def channel() -> Channel[Any]:
            return stack.enter_context(closing(Channel()))

        def monitor(name: str, when_orphaned: signal.Signals, *arguments: object) -> WorkerMonitor:
            return stack.enter_context(closing(WorkerMonitor(name, when_orphaned, *arguments)))

        self.views: Channel[FrameView] = channel()
        # Gestures have their own channel, since a report may be skipped and a gesture must not be.
        self.gestures: Channel[Gesture] = channel()
        self.glimpses: Channel[messages.Glimpse] = channel()
        self.sounds: Channel[SoundChunk] = channel()
        self.sends: Channel[SendMidi | SendOsc] = channel()
        self.track = stack.enter_context(new_track_memory())
        to_audio, to_outputs = channel(), channel()
        # If the supervisor dies, audio must still fade out and MIDI end its note, so they get
        # SIGTERM. Vision may be stuck in a driver, so it gets SIGKILL.
        self.vision: WorkerMonitor[messages.VisionOrders, messages.VisionReport] = monitor(
            "vision",
            signal.SIGKILL,
            to_audio,
            to_outputs,
            self.views,
            self.gestures,
            self.glimpses,
            open_camera,
            gesture_store,
        )
        self.outputs: WorkerMonitor[messages.OutputsOrders, messages.OutputsReport] = monitor(
            "outputs", signal.SIGTERM, to_outputs, self.sends
        )
        self.audio: WorkerMonitor[messages.AudioOrders, messages.AudioReport] = monitor(
            "audio", signal.SIGTERM, to_audio, self.sounds, self.track
        )
        self.pedals: Channel[SwitchEdge] = channel()
        self.midi_in: WorkerMonitor[messages.MidiInOrders, messages.OutputsReport] = monitor(
            "midi_in", signal.SIGKILL, self.pedals
        )
        self.camera_fallback = DeviceFallback(with_camera_of, last_good.camera)
        self.card_fallback = DeviceFallback(with_card_of, last_good.sound)
        self.card: Card | None = None
        self._mixer = mixer
        self._no_card: str | None = None
        self._asked_for: str | None = None
        self._ticks = 0
        self._heard_db = self._rising_to_db = heard_db
        self._risen_s = 0.0

    @property
    def monitors(self) -> tuple[WorkerMonitor, ...]:
        return self.vision, self.audio, self.outputs, self.midi_in

    @property
    def camera_fault(self) -> str | None:
        return None if self.camera_fallback.trying else self.vision.fault

    @property
    def sound_fault(self) -> str | None:
        return None if self.card_fallback.trying else self._no_card or self.audio.fault

    def order(
        self, handler: CommandHandler, calibration: Calibration | None, watches: list[Watch]
    ) -> None:
        settings = self.card_fallback.applied(self.camera_fallback.applied(handler.settings))
        muted, sending = handler.choices.muted, outputs.wanted(settings.midi, settings.osc)
        if settings.sound.device != self._asked_for:
            self._choose_card(settings.sound.device, handler.choices.sound_card)
        tapped = any(watch.sound for watch in watches)
        lean = without_gestures(settings)
        held = self._mixer.holds_back(settings.sound)  # muted too, so that the note then fades in
        arrangement = handler.practice.arrangement
        self.audio.order(
            self.card
            and messages.AudioOrders(
                lean,
                self.card.device,
                muted or held,
                handler.cues,
                tapped,
                self._heard_db,
                arrangement,
                held,
            )
        )
        self.outputs.order(messages.OutputsOrders(lean, muted, handler.preset) if sending else None)
        views_hz = max((watch.views_hz for watch in watches), default=0)
        glimpses = any(watch.readings for watch in watches)
        self.vision.order(
            messages.VisionOrders(
                settings, calibration, handler.calibrating, views_hz, sending, glimpses
            )
        )

    def tick(self, waited_s: float, handler: CommandHandler) -> None:
        for monitor in self.monitors:
            monitor.tick(waited_s)
        self.camera_fallback.follow(self.vision, handler.settings)
        self.card_fallback.follow(self.audio, handler.settings)
        open_card = self.audio.report if self.card_fallback.working else None
        self._mixer.tick(waited_s, open_card, (self.audio.orders or handler).settings.sound)
        self._follow_ceiling(handler.settings.sound.ceiling_db, waited_s)
        self._ticks += 1
        if self._ticks % CARD_TICKS == 0:
            self._asked_for = None
            if self._no_card:
                self.card_fallback.failed(handler.settings, self._no_card)
        if self.card and self.card.name and self.card_fallback.working:
            handler.choose(sound_card=self.card.name)

    def _follow_ceiling(self, ceiling_db: float, waited_s: float) -> None:
        """Tracks the level last heard, so that a card reopened during a rise starts low."""
        steady = ceiling_db == self._rising_to_db and self.card_fallback.working
        self._rising_to_db, self._risen_s = ceiling_db, self._risen_s + waited_s if steady else 0
        if ceiling_db < self._heard_db or self._risen_s > RISE_S:
            self._heard_db = ceiling_db

    def _choose_card(self, device: str, remembered: str | None) -> None:
        self._asked_for = device
        try:
            self.card, self._no_card = choose(device, remembered), None
        except ThereminError as error:
            self.card, self._no_card = None, str(error)
