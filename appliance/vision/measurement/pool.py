"""Measure two hands at once, so that a slow board takes the time of one."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from appliance.vision.measurement.measurer import Measurer

Job = Callable[[Measurer], None]


class MeasurerPool:
    """A measurer for the calling thread and, if `threaded`, a helper thread with its own."""

    def __init__(self, threaded: bool = False) -> None:
        self.own = Measurer()
        # The thread starts with its first job, and so takes on the priority of the caller.
        self._helper = (ThreadPoolExecutor(1, "measurer"), Measurer()) if threaded else None

    def run(self, jobs: Sequence[Job]) -> None:
        """The jobs must not depend on each other. All are done when this returns."""
        handed = []
        if self._helper:
            thread, measurer = self._helper
            handed, jobs = [thread.submit(job, measurer) for job in jobs[1::2]], jobs[::2]
        for job in jobs:
            job(self.own)
        for future in handed:
            future.result()

    def close(self) -> None:
        if self._helper:
            self._helper[0].shutdown()
