"""Asks for the box to be switched off. The service has no right to do that, nor anything else.

It leaves a file in its own runtime folder, for which theremin-shutdown.path waits.
"""

from contextlib import suppress

from appliance.errors import ThereminError, os_errors
from appliance.storage.paths import BOX, AppPaths

PATIENCE_S = 10.0
UNANSWERED = "Nothing answered the shutdown. Run `sudo systemctl start theremin-shutdown.path`."


class ShutdownRequest:
    """One that nothing takes up is withdrawn, or it would switch the box off at some later time."""

    def __init__(self, places: AppPaths) -> None:
        self._path = places.shutdown_request if places == BOX else None
        self._waited_s: float | None = None
        self.problem: str | None = None
        self._withdraw()

    def make(self) -> str:
        if not self._path:
            raise ThereminError("Only the box shuts down. This computer is left on.")
        with os_errors("Cannot ask for a shutdown", "Only the service can. Run `sudo poweroff`."):
            self._path.touch()
        self._waited_s, self.problem = 0.0, None
        return "Shutting down."

    def tick(self, waited_s: float) -> bool:
        """Whether the request has just been given up."""
        if self._waited_s is None:
            return False
        self._waited_s += waited_s
        if self._waited_s < PATIENCE_S:
            return False
        self._waited_s = None
        self.problem = UNANSWERED if self._withdraw() else None
        return bool(self.problem)

    def _withdraw(self) -> bool:
        with suppress(OSError):
            if self._path:
                self._path.unlink()
                return True
        return False
