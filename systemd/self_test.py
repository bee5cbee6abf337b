"""What install.sh asks of a release before it may play: everything loads and its networks run."""

from importlib import import_module
from importlib.util import find_spec

import numpy as np

from appliance.vision.detection.network import Network
from appliance.vision.measurement.measurer import Measurer

for library in (
    "aiohttp.web",
    "alsa_midi",
    "alsaaudio",
    "av",
    "gpiozero",
    "mido",
    "pythonosc",
    "videodev2",
):
    import_module(library)
for process in ("supervisor.main_loop", "workers.vision", "workers.audio", "workers.outputs"):
    import_module(f"appliance.service.{process}")
# It was built against apt's numpy and PyAV, and now meets the pinned libraries.
if find_spec("picamera2"):
    import_module("picamera2")
picture, measurer = np.zeros((480, 640, 3), np.uint8), Measurer()
Network()(picture)
hand = measurer.hand(picture, None, 320 + 240j, 120, 1)
measurer.edge(picture, None, hand, 1)
