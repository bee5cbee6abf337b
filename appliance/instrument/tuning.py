"""Maps the hand's place in the field to a pitch, and finds the nearest note of a scale."""

from bisect import bisect

from appliance.notes import note_cents
from appliance.settings.schema.music import Tuning
from appliance.settings.schema.scales import named_scale

EDGE_CENTS = 1200.0  # of `Motion.field_cents`
MAX_CURVATURE = 0.6  # notes then lie four times as far apart at one edge as at the other


class PitchRange:
    """Maps places in the field to pitches. Beyond an edge, the spacing at that edge continues."""

    def __init__(self, tuning: Tuning) -> None:
        low, high = (note_cents(n, tuning.reference_hz) for n in (tuning.lowest, tuning.highest))
        self._low_cents = low + 1200 * tuning.octave + tuning.trim_cents
        self._span_cents = high - low
        self._curvature = MAX_CURVATURE * tuning.linearity
        self._limits_cents = tuning.limits_cents()

    def pitches_cents(self, places_cents: list[float]) -> list[float]:
        low, span, curvature = self._low_cents, self._span_cents, self._curvature
        least, most = self._limits_cents
        pitches = []
        for place in places_cents:
            share = 0.5 + place / (2 * EDGE_CENTS)
            if curvature:
                share += curvature * (
                    share if share < 0 else 1 - share if share > 1 else share - share**2
                )
            cents = low + span * share
            pitches.append(least if cents < least else most if cents > most else cents)
        return pitches


class Scale:
    """The notes of a scale, numbered upward through all its repeats."""

    def __init__(self, tuning: Tuning) -> None:
        if isinstance(tuning.scale, str):
            degrees, period = named_scale(tuning.scale), 12.0
        else:
            degrees, period = tuning.scale, tuning.scale_period
        assert degrees, "the loader reads Scala files"
        self._degrees_cents = sorted({100 * (degree % period) for degree in degrees})
        self._period_cents = 100 * period
        self._key_cents = tuning.key_cents() + 1200 * tuning.octave
        least, most = tuning.limits_cents()
        self._first, self._last = self._below(least - 1e-6) + 1, self._below(most + 1e-6)

    def note_cents(self, number: int) -> float:
        repeats, degree = divmod(number, len(self._degrees_cents))
        return self._key_cents + repeats * self._period_cents + self._degrees_cents[degree]

    def nearest(self, pitch_cents: float) -> int:
        number = self._below(pitch_cents)
        if 2 * pitch_cents > self.note_cents(number) + self.note_cents(number + 1):
            number += 1
        return min(max(number, self._first), self._last)

    def _below(self, pitch_cents: float) -> int:
        repeats, within = divmod(pitch_cents - self._key_cents, self._period_cents)
        return int(repeats) * len(self._degrees_cents) + bisect(self._degrees_cents, within) - 1
