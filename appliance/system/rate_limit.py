"""A limit on how often something may happen, with room for a burst."""


class RateLimiter:
    """A token bucket."""

    def __init__(self, burst: int, per_s: float) -> None:
        self._burst, self._per_s = burst, per_s
        self._left, self._time_s = float(burst), 0.0

    def take(self, now_s: float, amount: int = 1) -> bool:
        """Grants the whole amount while any token is left, and goes into debt for the rest."""
        self._left = min(self._left + (now_s - self._time_s) * self._per_s, self._burst)
        self._time_s = now_s
        allowed = self._left >= 1
        self._left -= allowed * amount
        return allowed
