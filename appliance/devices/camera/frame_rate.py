"""The frame rate to ask of a Pi camera. No clock is read here.

On a Pi 4 and older, libcamera works through its raw buffers from the oldest. A board that is asked
for more frames than it can process therefore gets late ones as well as fewer.
"""

from appliance.devices import board
from appliance.devices.camera.sensor_modes import MAX_FPS

RATES_FPS = MAX_FPS, 90, 60, 40, 30
# Estimates, since no board has been measured: the Pi 4, and then the Pi 3 and the Zero 2 W.
FIRST_FPS = {"bcm2711": 60, "bcm2837": 40}
# A stall, or a command that runs for a moment, must not cost the rate for the rest of the day.
WINDOW_S, PERSISTENT_WINDOWS, TOLERATED_SHARE = 1.0, 5, 0.1


class FrameRate:
    """Holds a rate that was set. From "auto" it steps down whenever drops persist."""

    def __init__(self, wanted: int | str, fastest_fps: float) -> None:
        self._automatic = wanted == "auto"
        first_fps = FIRST_FPS.get(board.chip(), MAX_FPS) if self._automatic else int(wanted)
        self.fps = self._first_fps = min(first_fps, fastest_fps)
        self._began_s: float | None = None
        self._taken = self._dropped = 0
        self._lossy_fps: list[float] = []  # the frames taken in each window of a bad stretch

    @property
    def remark(self) -> str:
        return f", lowered to {self.fps:.0f} fps to keep up" if self.fps < self._first_fps else ""

    def count(self, time_s: float, dropped: int) -> None:
        """Call this for each frame that is taken, with the number lost before it."""
        if self._began_s is None:
            self._began_s = time_s
            return
        self._taken, self._dropped = self._taken + 1, self._dropped + dropped
        if (span_s := time_s - self._began_s) < WINDOW_S:
            return
        lossy = self._dropped > TOLERATED_SHARE * (self._taken + self._dropped)
        self._lossy_fps = [*self._lossy_fps, self._taken / span_s] if lossy else []
        self._began_s, self._taken, self._dropped = time_s, 0, 0
        if len(self._lossy_fps) == PERSISTENT_WINDOWS:
            if self._automatic:
                # The rate that leaves half of the tolerated loss, so that it need not step again.
                bearable_fps = max(self._lossy_fps) / (1 - TOLERATED_SHARE / 2)
                fitting = (fps for fps in RATES_FPS if fps <= bearable_fps)
                self.fps = min(self.fps, next(fitting, RATES_FPS[-1]))
            self._lossy_fps = []
