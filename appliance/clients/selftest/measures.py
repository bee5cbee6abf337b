"""Measures the running instrument while its owner holds a note. Times are the service's own."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

import numpy as np

from appliance.clients.doctor import findings
from appliance.clients.doctor.findings import Finding, note, ok, problem
from appliance.errors import ThereminError
from appliance.instrument.tuning import PitchRange
from appliance.service.control.client import Client
from appliance.service.control.protocol import FrameView, Status
from appliance.service.control.views import details

VIEWS_HZ = 20  # each costs the box a JPEG, and more would lower the frame rate being measured
PATIENCE_S = 60  # for each change of the hands
SETTLING_S, HOLD_S, RETURN_S, RETURNS = 2.0, 8.0, 1.5, 4
# A change of pitch that a listener notices, and a delay that prediction no longer hides at 60 fps.
NOTICED_CENTS, NOTICED_MS = 10, 40
Tell = Callable[[str], None]


class Hold(NamedTuple):
    """A stretch in which both hands stayed in view."""

    times_s: list[float]
    cents: list[float]  # of the hand, before pitch correction
    statuses: list[Status]
    view: FrameView


class Watcher:
    """Waits for the hands to come and go, since a player has none free to press a key."""

    def __init__(self, client: Client) -> None:
        self._replies = client.watch(views_hz=VIEWS_HZ)
        self._statuses: list[Status] = []

    def hold(self, length_s: float, begun: Callable[[], None] = lambda: None) -> Hold:
        """Starts again if a hand is lost."""
        run: list[tuple[float, float]] = []
        came_s = None
        for view, cents in self._pitches(f"Two hands did not stay in view within {PATIENCE_S} s."):
            if cents is None:
                run, came_s = [], None
                continue
            came_s = view.time_s if came_s is None else came_s
            if view.time_s - came_s < SETTLING_S:
                continue
            if not run:
                del self._statuses[:-1]
                begun()
            run.append((view.time_s, cents))
            if view.time_s - run[0][0] >= length_s:
                break
        return Hold([each[0] for each in run], [each[1] for each in run], [*self._statuses], view)

    def leave(self) -> None:
        for _, cents in self._pitches(f"The hands did not leave within {PATIENCE_S} s."):
            if cents is None:
                return

    def _pitches(self, complaint: str) -> Iterator[tuple[FrameView, float | None]]:
        began_s = None
        for reply in self._replies:
            if isinstance(reply, FrameView):
                seen = details(reply)
                pitches = PitchRange(seen.settings.tuning)
                [cents] = pitches.pitches_cents([seen.motion.field_cents.value])
                yield reply, float(cents) if seen.motion.tracked else None
            elif isinstance(reply, Status):
                self._statuses.append(reply)
                began_s = began_s or reply.uptime_s
                if reply.uptime_s - began_s > PATIENCE_S:
                    raise ThereminError(f"{complaint} It last said: {reply.heard.message}.")


def held_note(watcher: Watcher, tell: Tell) -> tuple[list[Finding], FrameView]:
    hold = watcher.hold(HOLD_S, lambda: tell(f"Keep still for {HOLD_S:.0f} s."))
    figures = [status.figures for status in hold.statuses]
    delay_ms = median(each.delay_ms for each in figures)
    delay = (
        f"{delay_ms:.1f} ms from capture to the card, at worst "
        f"{max(each.delay_ms for each in figures):.1f}; tracking takes "
        f"{median(each.track_ms for each in figures):.1f}"
    )
    underruns = max(0, figures[-1].underruns - figures[0].underruns)
    times_s = np.array(hold.times_s) - hold.times_s[0]
    line = np.polyfit(times_s, hold.cents, 1)
    jitter_cents = float(np.std(hold.cents - np.polyval(line, times_s)))
    jitter = f"{jitter_cents:.1f} cents rms, about a drift of {round(line[0] * HOLD_S):+d} cents"
    return [
        findings.frame_rate(
            median(each.fps for each in figures), median(each.dropped_per_s for each in figures)
        ),
        (ok if delay_ms < NOTICED_MS else note)("delay", delay),
        (problem if underruns else ok)("underruns", f"{underruns} in {HOLD_S:.0f} s"),
        _judged("jitter", jitter_cents, jitter),
    ], hold.view


def returns(watcher: Watcher, tell: Tell) -> tuple[list[Finding], FrameView]:
    places_cents = []
    for count in range(1, RETURNS + 1):
        hold = watcher.hold(RETURN_S)
        places_cents.append(median(hold.cents))
        if count < RETURNS:
            tell(f"That was {count} of {RETURNS}. Take both hands away, and bring them back.")
            watcher.leave()
    spread_cents = max(places_cents) - min(places_cents)
    offsets = ", ".join(f"{round(cents - median(places_cents)):+d}" for cents in places_cents)
    message = f"{RETURNS} returns lie within {spread_cents:.0f} cents: {offsets}"
    return [_judged("repeatability", spread_cents / 2, message)], hold.view


def changing_light(watcher: Watcher, tell: Tell) -> tuple[list[Finding], FrameView]:
    hold = watcher.hold(HOLD_S, lambda: tell(f"Now switch the lamp, within {HOLD_S:.0f} s."))
    worst_cents = float(np.abs(np.array(hold.cents) - median(hold.cents)).max())
    message = f"the pitch strays by {worst_cents:.0f} cents at most"
    return [_judged("lamp", worst_cents, message)], hold.view


def _judged(subject: str, error_cents: float, message: str) -> Finding:
    """It is never a problem, since the hand's own movement cannot be told from the tracker's."""
    return (ok if error_cents < NOTICED_CENTS else note)(subject, message)
