"""The MIDI and OSC process. It needs no sound card, and its faults cannot affect the sound."""

import gc
import math
import select
import time
from contextlib import closing

from appliance.commands import SendMidi, SendOsc
from appliance.errors import ThereminError
from appliance.midi_osc.sampler import STEP_S, Sampler
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import REPORT_EVERY_S, OutputsOrders, OutputsReport, Tracked
from appliance.service.workers.midi_output import MidiOutput
from appliance.service.workers.osc_output import OscOutput
from appliance.system.priority import raise_priority
from appliance.system.signals import StopFlag

REFUSAL_SHOWN_S = 10.0


def run(
    stop: StopFlag,
    reports: Channel[OutputsReport],
    orders: Channel[OutputsOrders],
    motions: Channel[Tracked],
    sends: Channel[SendMidi | SendOsc],
    first: OutputsOrders,
) -> None:
    raise_priority()
    gc.freeze()
    report_s, inputs = -math.inf, (motions.fileno(), orders.fileno(), sends.fileno())
    with closing(OutputGroup(first, time.monotonic())) as group:
        while not stop.wanted:
            if newer := orders.newest():
                group.apply(newer, time.monotonic())
            tracked, now_s = motions.newest(), time.monotonic()
            if now_s >= report_s:
                report_s = now_s + REPORT_EVERY_S
                reports.send(group.keep_up(now_s))
            group.step(tracked, now_s)
            for command in sends.every():
                group.one_off(command, now_s)
            wake_s = report_s if group.resting else now_s + STEP_S
            select.select(inputs, [], [], max(wake_s - time.monotonic(), 0))


class OutputGroup:
    """Holds whichever of MIDI and OSC the orders ask for. Closing it ends every note."""

    def __init__(self, orders: OutputsOrders, now_s: float) -> None:
        self._orders = orders
        self._sampler = Sampler(orders.settings)
        self._midi: MidiOutput | None = None
        self._osc: OscOutput | None = None
        self._refusal, self._refused_s = "", -math.inf
        self.apply(orders, now_s)

    @property
    def resting(self) -> bool:
        return self._sampler.resting

    def apply(self, orders: OutputsOrders, now_s: float) -> None:
        before, self._orders, settings = self._orders, orders, orders.settings
        self._sampler.controls.muted = orders.muted
        if settings != before.settings:
            self._sampler.controls.configure(settings)

        if self._midi and not settings.midi.enabled:
            self._midi.close()
            self._midi = None
        elif self._midi:
            if orders.preset != before.preset:
                self._midi.end_notes()
            self._midi.configure(settings)
        elif settings.midi.enabled:
            self._midi = MidiOutput(settings)

        destination = settings.osc.destination()
        if self._osc and self._osc.destination != destination:
            self._osc.close()
            self._osc = None
        if destination and not self._osc:
            self._osc = OscOutput(*destination, now_s)

    def step(self, tracked: Tracked | None, now_s: float) -> None:
        if tracked:
            self._sampler.accept(tracked.motion, tracked.sent_s)
        reading = self._sampler.read(now_s)
        if self._midi:
            self._midi.follow(reading)
        if self._osc:
            self._osc.follow(reading, tracked.positions if tracked else None)

    def one_off(self, command: SendMidi | SendOsc, now_s: float) -> None:
        try:
            if isinstance(command, SendMidi):
                if not self._midi:
                    raise ThereminError("A MIDI message was not sent. Turn midi.enabled on.")
                self._midi.one_off(command.message)
            else:
                if not self._osc:
                    raise ThereminError("An OSC message was not sent. Set osc.address.")
                self._osc.one_off(command.path, command.arguments)
        except ThereminError as error:
            self._refusal, self._refused_s = str(error), now_s

    def keep_up(self, now_s: float) -> OutputsReport:
        if self._midi:
            self._midi.keep_up(now_s)
        outputs = [output for output in (self._midi, self._osc) if output]
        problems = [output.problem for output in outputs if output.problem]
        if now_s - self._refused_s < REFUSAL_SHOWN_S:
            problems.append(self._refusal)
        return OutputsReport(
            "; ".join(output.description for output in outputs), " ".join(problems) or None
        )

    def close(self) -> None:
        for output in (self._midi, self._osc):
            if output:
                output.close()
