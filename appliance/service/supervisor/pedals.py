"""The supervisor's side of a MIDI controller: what its switches do, and which was last moved."""

from appliance.commands import Command, SwitchEdge
from appliance.service.control.protocol import Pedal
from appliance.service.ipc.messages import MidiInOrders, OutputsReport
from appliance.service.supervisor.switches import Switches
from appliance.service.supervisor.worker_monitor import WorkerMonitor
from appliance.settings.schema.midi_in import MidiIn


class Pedals:
    """Orders the worker that reads MIDI. While a client learns a pedal, none of them acts."""

    def __init__(self, worker: WorkerMonitor[MidiInOrders, OutputsReport]) -> None:
        self._worker, self._settings, self._learning = worker, MidiIn(), False
        self.switches = Switches()
        self.last: Pedal | None = None

    @property
    def description(self) -> str:
        unreported = "starting" if self._worker.orders else "off"
        return self._worker.report.description if self._worker.report else unreported

    @property
    def problem(self) -> str | None:
        return self._worker.report.problem if self._worker.report else self._worker.fault

    def order(self, settings: MidiIn, learning: bool) -> None:
        if (settings, learning) != (self._settings, self._learning):
            self._settings, self._learning = settings, learning
            self.switches.bind({} if learning else settings.bound())
            wanted = None if learning else frozenset(self.switches.bindings)
            orders = MidiInOrders(settings.device, settings.channel, wanted)
            self._worker.order(orders if settings.device.strip() else None)

    def follow(self, edge: SwitchEdge) -> list[Command]:
        if self._learning and edge.down:
            self.last = Pedal(edge.switch, edge.time_s)
        elif self.last and self.last.switch == edge.switch and self.last.held_s is None:
            self.last = Pedal(edge.switch, self.last.time_s, edge.time_s - self.last.time_s)
        return self.switches.follow(edge)

    def held(self, now_s: float) -> list[Command]:
        if self.problem:
            self.switches.forget()
        return self.switches.held(now_s)
