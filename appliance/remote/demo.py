"""`theremin demo --remote`: drawn hands play live, on settings that are not kept."""

import math
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.calibration.geometry import CalibrationStep
from appliance.devices.camera.interface import CameraStream
from appliance.errors import ThereminError
from appliance.remote.phones import PhoneBook
from appliance.remote.server import listening
from appliance.service.control.client import connected
from appliance.service.control.protocol import Status
from appliance.service.supervisor.main_loop import playing
from appliance.settings.file.sample import sample
from appliance.settings.file.source import Source
from appliance.settings.schema import Pitch, Volume
from appliance.settings.schema.camera import Camera
from appliance.storage.paths import BOX, app_paths
from appliance.system.child_process import ChildProcess

FPS = 60
LONGEST_S = 86_400
# The demo keeps to itself, and its hands play on the default field.
_ALONE = "panel.enabled=false", "midi.enabled=false", "osc.address=", "camera.mirror=true"


def show(source: Source, invite: Callable[[PhoneBook, int], None]) -> None:
    """Plays until stopped. `invite` gets the phones and the port once the page can be opened."""
    if app_paths() == BOX:
        raise ThereminError("This demo is for a PC. On the box, run `theremin remote on`.")
    settings = source.settings()
    with TemporaryDirectory(prefix="theremin-") as folder:
        os.environ["XDG_STATE_HOME"] = folder  # for the recorder and the doctor too
        own = app_paths()._replace(config_folder=Path(folder))
        own.config.write_text(sample(), "utf-8")
        # Of the owner's settings only these carry over, so that the demo is never the louder.
        sound = (f"sound.{key}={getattr(settings.sound, key)}" for key in ("device", "ceiling_db"))
        trial = Source(own.config, (*sound, *source.assignments, *_ALONE), source.preset)
        # As a service, it plays on without a sound card, and the page says that there is none.
        with (
            playing(trial, lambda _: None, True, open_drawn_player, own) as supervisor,
            listening(settings.remote.port) as listener,
        ):
            call = "appliance.remote.server:serve", listener, own
            with ChildProcess("remote", *call, when_orphaned=signal.SIGTERM, own_group=True) as web:
                try:
                    invite(PhoneBook(own.phones), settings.remote.port)
                    for _ in supervisor.statuses():
                        if web.poll() is not None:
                            raise ThereminError(f"The page's server ended ({web.exit_reason}).")
                finally:
                    web.terminate()


@contextmanager
def open_drawn_player(_settings: Camera) -> Iterator[CameraStream]:
    """Hands that play the demo's tune over and over, and follow a calibration's prompts."""
    # Imported late, since the supervisor names this function and must not load OpenCV.
    from appliance.demo import melody
    from appliance.demo.scene import Placing, film
    from appliance.devices.camera.replay import replay

    poses = {
        CalibrationStep.HANDS_AWAY: Placing(None, None),
        CalibrationStep.LOW_POSE: Placing(Pitch().low_edge, Volume().silent_size),
        CalibrationStep.HIGH_POSE: Placing(Pitch().high_edge, Volume().full_size),
    }
    asked: Placing | None = None

    def listen() -> None:
        nonlocal asked
        with suppress(ThereminError), connected() as client:
            for status in client.watch():
                if isinstance(status, Status):
                    asked = poses.get(status.progress.step) if status.progress else None

    def path(time_s: float) -> Placing:
        return asked or melody.placing(math.fmod(time_s, melody.DURATION_S))

    threading.Thread(target=listen, name="prompts", daemon=True).start()
    yield CameraStream(f"drawn hands at {FPS} fps", replay(film(path, LONGEST_S, FPS)))
