"""What one light reading and one exposure decision cost. Run: python -m tools.bench.meter"""

import time

from appliance.demo.scene import Placing, film
from appliance.devices.camera.exposure import AutoExposure, limits
from appliance.devices.camera.light_meter import DarknessDetector, read
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.vision.frame import Frame

CALLS = 2000


def main() -> None:
    with Follower(Settings()) as follower:
        for frame in film(lambda time_s: Placing(edge_share=0.75, size=0.22), 0.5, 60):
            hands, _ = follower.follow(frame)
    for outlines_px in (hands.outlines_px, ()):
        exposure, darkness = AutoExposure(limits(8334, 9, (1.12, 16), 0)), DarknessDetector()
        start_s = time.thread_time()
        for call in range(CALLS):
            reading = read(Frame(call / 10, frame.bgr), outlines_px)
            exposure.update(reading, 16_000)
            darkness.update(reading)
        cost_ms = (time.thread_time() - start_s) / CALLS * 1e3
        print(f"{len(outlines_px)} hands: {cost_ms:.3f} ms of CPU")


if __name__ == "__main__":
    main()
