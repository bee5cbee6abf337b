"""Tracks what is wrong now, and logs each change."""

import logging
import time

from appliance.service.control.protocol import Fault, Subsystem

log = logging.getLogger(__name__)


class Faults:
    """The present fault of each subsystem, and the latest fault of all."""

    def __init__(self) -> None:
        self._present: dict[Subsystem, Fault] = {}
        self.last: Fault | None = None

    @property
    def present(self) -> tuple[Fault, ...]:
        return tuple(self._present[part] for part in Subsystem if part in self._present)

    def note(self, part: Subsystem, message: str | None) -> None:
        """A message of None clears the subsystem's fault."""
        before = self._present.get(part)
        if message and (before is None or before.message != message):
            self._present[part] = self.last = Fault(part, message, time.time())
            log.warning("Fault, %s: %s", part.value, message)
        elif before and not message:
            del self._present[part]
            log.info("Mended: %s", part.value)
