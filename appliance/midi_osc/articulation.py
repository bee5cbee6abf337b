"""When a note starts and ends, and how hard it is struck, from the volume alone."""

import math

# Levels are the root of amplitude: -49 and -68 dB, about half a centimetre of height apart.
ON_LEVEL, OFF_LEVEL = 0.06, 0.02
# Receivers also scale loudness by velocity, so even a gentle start gets a medium one.
SOFTEST, HARDEST = 64, 127
HARDEST_PER_S = 8.0
ATTACK_S = 0.01  # the rise is averaged over about this long


class Articulation:
    """Holds the velocity of the sounding note, which comes from how fast the level rose."""

    def __init__(self) -> None:
        self.velocity: int | None = None  # None between notes
        self._trailing = 0.0

    def follow(self, level: float, step_s: float) -> None:
        # The trailing level stays behind a steady rise by its slope times this time.
        behind_s = ATTACK_S + step_s
        rise_per_s = (level - self._trailing) / behind_s
        self._trailing += rise_per_s * step_s
        if level < OFF_LEVEL:
            self.velocity = None
        elif level > ON_LEVEL and self.velocity is None:
            force = min(max(rise_per_s / HARDEST_PER_S, 0), 1)
            self.velocity = SOFTEST + math.ceil(force * (HARDEST - SOFTEST))
