"""What is wrong now. Each change goes into the log."""

import logging
import time

from appliance.service.control.protocol import Fault, Part

log = logging.getLogger(__name__)


class Faults:
    def __init__(self) -> None:
        self._present: dict[Part, Fault] = {}
        self.last: Fault | None = None

    @property
    def present(self) -> tuple[Fault, ...]:
        return tuple(self._present[part] for part in Part if part in self._present)

    def note(self, part: Part, words: str | None) -> None:
        """None means that the part is well."""
        before = self._present.get(part)
        if words and (before is None or before.words != words):
            self._present[part] = self.last = Fault(part, words, time.time())
            log.warning("Fault, %s: %s", part.value, words)
        elif before and not words:
            del self._present[part]
            log.info("Mended: %s", part.value)
