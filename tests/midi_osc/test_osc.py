"""OSC, from the outputs process's own loop to real receivers on loopback."""

import socket
import threading
import time
from contextlib import ExitStack, closing

import pytest
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer

from appliance.commands import SendMidi, SendOsc
from appliance.instrument.motion import Kinematics, Motion, PlayState
from appliance.service.ipc.channel import Channel
from appliance.service.ipc.messages import OutputsOrders, Tracked
from appliance.service.workers import outputs
from appliance.settings.schema import Settings
from appliance.settings.schema.outputs import Midi, Osc, wanted
from appliance.system.signals import StopFlag
from tests.fakes.sequencer import Sequencer, Synth
from tests.support.processes import until

POSITIONS = ((0.75, 0.5), (0.25, 0.375))


class Receiver:
    """An OSC server on loopback. `heard` holds the latest values for each path."""

    def __init__(self, host, port):
        self.heard = {}
        dispatcher = Dispatcher()
        dispatcher.set_default_handler(lambda path, *values: self.heard.update({path: values}))

        class Server(BlockingOSCUDPServer):
            address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        self._server = Server((host, port), dispatcher)
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()

    def hears(self, name, *values):
        return self.heard.get(f"/theremin/{name}") == pytest.approx(values, rel=1e-5)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class OutputsThread:
    """The outputs worker's real loop, on a thread."""

    def __init__(self, address, midi=False):
        self._midi, self._stop, self._report = midi, StopFlag(), None
        self._links = self._reports, self._orders, self._motions, self.sends = [
            Channel() for _ in range(4)
        ]
        arguments = (self._stop, *self._links, self._ordering(address))
        self._thread = threading.Thread(target=outputs.run, args=arguments)
        self._thread.start()

    def _ordering(self, address, muted=False):
        settings = Settings(midi=Midi(enabled=self._midi, device="synth"), osc=Osc(address))
        return OutputsOrders(settings, muted, "a")

    def order(self, address, muted=False):
        self._orders.send(self._ordering(address, muted))

    def says(self, text):
        self._report = self._reports.newest() or self._report
        return text in str(self._report)

    def play_until(self, condition):
        def played():
            now_s = time.monotonic()
            motion = Motion(now_s, 0.02, PlayState.PLAYING, Kinematics(1200), Kinematics(0.5))
            self._motions.send(Tracked(motion, now_s, now_s, now_s, POSITIONS))
            return condition()

        until(played)

    def close(self):
        self._stop.ask()
        self._thread.join()
        for link in self._links:
            link.close()


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def receiver(stack):
    return stack(Receiver("127.0.0.1", 0))


@pytest.mark.parametrize(
    ("host", "written"), [("127.0.0.1",) * 2, ("127.0.0.1", " localhost"), ("::1", "[::1]")]
)
def test_a_receiver_gets_the_stream_and_its_end(stack, host, written):
    try:
        receiver = stack(Receiver(host, 0))
    except OSError:
        pytest.skip(f"this machine has no {host}")
    running = stack(OutputsThread(f"{written}:{receiver.port}"))
    running.play_until(lambda: receiver.hears("volume", 0.25) and receiver.hears("hands", 1, 1))
    assert receiver.hears("pitch", 880)
    assert receiver.hears("hand/pitch", 0.75, 0.5)
    assert receiver.hears("hand/volume", 0.25, 0.375)
    until(lambda: receiver.hears("volume", 0) and receiver.hears("hands", 0, 0))  # frames stop


def test_mute_a_new_address_and_a_stop_each_end_on_silence(stack, receiver):
    second, address = stack(Receiver("127.0.0.1", 0)), f"127.0.0.1:{receiver.port}"
    running = stack(OutputsThread(address))
    for muted in (False, True, False):
        running.order(address, muted)
        running.play_until(lambda muted=muted: receiver.hears("volume", 0 if muted else 0.25))
    running.order(f"127.0.0.1:{second.port}")
    running.play_until(lambda: second.hears("volume", 0.25) and receiver.hears("volume", 0))
    running.close()
    until(lambda: second.hears("volume", 0))


def test_a_receiver_may_leave_and_come_back(stack, receiver):
    running = stack(OutputsThread(f"127.0.0.1:{receiver.port}"))
    running.play_until(lambda: receiver.heard)
    receiver.close()
    running.play_until(lambda: running.says("nothing listens"))
    assert running.says("problem=None")
    again = stack(Receiver("127.0.0.1", receiver.port))
    running.play_until(lambda: again.hears("volume", 0.25))


def test_a_slow_and_failing_lookup_holds_up_no_midi(stack, receiver, monkeypatch):
    answer, working, look_up = threading.Event(), threading.Event(), socket.getaddrinfo

    def name_server(host, port, **options):
        answer.wait()
        if not working.is_set():
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        return look_up("127.0.0.1", port, **options)

    monkeypatch.setattr(socket, "getaddrinfo", name_server)
    synth = Sequencer(monkeypatch).plug(Synth())
    with closing(OutputsThread(f"laptop.invalid:{receiver.port}", midi=True)) as running:
        running.play_until(lambda: synth.notes)
        answer.set()
        running.play_until(lambda: running.says("Cannot find the OSC host laptop.invalid"))
        working.set()
        running.play_until(lambda: receiver.heard and running.says("problem=None") and synth.notes)
    assert not synth.notes


def test_gestures_send_messages_and_bad_ones_are_reported(stack, receiver):
    running = stack(OutputsThread(f"127.0.0.1:{receiver.port}"))
    running.play_until(lambda: receiver.heard)
    for command, hint in [
        (SendOsc("looper"), "start its path with /"),
        (SendOsc("/a", (1e300,)), "32 bits"),
        (SendOsc("/a", ("x\0y",)), "NUL"),
        (SendOsc("/a", (10**30,)), "32 bits"),
        (SendOsc("/a", ("x" * 2000,)), "1024 bytes"),
        (SendMidi(b"\xfa"), "midi.enabled"),
    ]:
        running.sends.send(command)
        until(lambda hint=hint: running.says(hint))
    running.sends.send(SendOsc("/looper/record", (1, 0.5, "café")))
    until(lambda: receiver.heard.get("/looper/record") == (1, 0.5, "café"))
    assert "/a" not in receiver.heard


@pytest.mark.parametrize(
    "address", ["laptop", "9000", ":9000", "a:0", "a:65536", "::1:9000", "udp://a:1", "a b:1"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(ValueError, match=r"^osc\.address must be HOST:PORT"):
        Osc(address)


def test_nothing_is_sent_until_the_owner_asks():
    assert not wanted(Midi(), Osc())
    assert not wanted(Midi(), Osc(" "))
    assert wanted(Midi(enabled=True), Osc())
    assert wanted(Midi(), Osc("laptop:9000"))
