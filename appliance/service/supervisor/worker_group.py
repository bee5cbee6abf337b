"""The three children, the links between them, and the devices that they are told to open."""

import signal
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from appliance.calibration.geometry import Calibration
from appliance.commands import SendMidi, SendOsc
from appliance.devices.audio.sound_cards import Card, choose
from appliance.devices.camera.interface import CameraOpener
from appliance.errors import ThereminError
from appliance.service.control.protocol import Gesture, Sound, View, Watch
from appliance.service.ipc import messages
from appliance.service.ipc.channel import Link
from appliance.service.ipc.device_settings import with_camera_of, with_card_of, without_gestures
from appliance.service.supervisor.command_handler import Desk
from appliance.service.supervisor.device_fallback import Fallback
from appliance.service.supervisor.saved_state import LastGood
from appliance.service.supervisor.worker_monitor import Keeper
from appliance.settings.schema import outputs
from appliance.sound.ramp import RISE_S

CARD_TURNS = 10  # between looks at which sound cards there are


class Crew:
    def __init__(
        self,
        stack: ExitStack,
        open_camera: CameraOpener,
        gesture_store: Path,
        proven: LastGood,
        heard_db: float,
    ) -> None:
        """`heard_db` is the ceiling that played last."""

        def link() -> Link[Any]:
            return stack.enter_context(closing(Link()))

        def keeper(name: str, when_orphaned: signal.Signals, *arguments: object) -> Keeper:
            return stack.enter_context(closing(Keeper(name, when_orphaned, *arguments)))

        self.views: Link[View] = link()
        # Not in the reports, of which only the newest counts.
        self.gestures: Link[Gesture] = link()
        self.sounds: Link[Sound] = link()
        self.sends: Link[SendMidi | SendOsc] = link()
        to_audio, to_outputs = link(), link()
        # Orphaned, audio must still fade out and MIDI end its note. Vision may be stuck where only
        # SIGKILL reaches it.
        self.vision: Keeper[messages.VisionOrders, messages.VisionReport] = keeper(
            "vision",
            signal.SIGKILL,
            to_audio,
            to_outputs,
            self.views,
            self.gestures,
            open_camera,
            gesture_store,
        )
        self.outputs: Keeper[messages.OutputsOrders, messages.OutputsReport] = keeper(
            "outputs", signal.SIGTERM, to_outputs, self.sends
        )
        self.audio: Keeper[messages.AudioOrders, messages.AudioReport] = keeper(
            "audio", signal.SIGTERM, to_audio, self.sounds
        )
        self.camera_fallback = Fallback(with_camera_of, proven.camera)
        self.card_fallback = Fallback(with_card_of, proven.sound)
        self.card: Card | None = None
        self._no_card: str | None = None
        self._asked_for: str | None = None
        self._turns = 0
        self._heard_db = self._rising_to_db = heard_db
        self._risen_s = 0.0

    @property
    def keepers(self) -> tuple[Keeper, ...]:
        return self.vision, self.audio, self.outputs

    @property
    def camera_fault(self) -> str | None:
        return None if self.camera_fallback.trying else self.vision.fault

    @property
    def sound_fault(self) -> str | None:
        return None if self.card_fallback.trying else self._no_card or self.audio.fault

    def order(self, desk: Desk, calibration: Calibration | None, watches: list[Watch]) -> None:
        settings = self.card_fallback.applied(self.camera_fallback.applied(desk.settings))
        muted, sending = desk.choices.muted, outputs.wanted(settings.midi, settings.osc)
        if settings.sound.device != self._asked_for:
            self._choose_card(settings.sound.device, desk.choices.sound_card)
        tapped = any(watch.sound for watch in watches)
        lean = without_gestures(settings)
        self.audio.order(
            self.card
            and messages.AudioOrders(
                lean, self.card.device, muted, desk.cues, tapped, self._heard_db
            )
        )
        self.outputs.order(messages.OutputsOrders(lean, muted, desk.preset) if sending else None)
        views_hz = max((watch.views_hz for watch in watches), default=0)
        self.vision.order(
            messages.VisionOrders(settings, calibration, desk.calibrating, views_hz, sending)
        )

    def turn(self, waited_s: float, desk: Desk) -> None:
        for keeper in self.keepers:
            keeper.turn(waited_s)
        self.camera_fallback.follow(self.vision, desk.settings)
        self.card_fallback.follow(self.audio, desk.settings)
        self._follow_ceiling(desk.settings.sound.ceiling_db, waited_s)
        self._turns += 1
        if self._turns % CARD_TURNS == 0:
            self._asked_for = None
            if self._no_card:
                self.card_fallback.failed(desk.settings, self._no_card)
        if self.card and self.card.name and self.card_fallback.working:
            desk.choose(sound_card=self.card.name)

    def _follow_ceiling(self, ceiling_db: float, waited_s: float) -> None:
        """A card that is opened again during a rise, or for it, must not begin at its top."""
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
