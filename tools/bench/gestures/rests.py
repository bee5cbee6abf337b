"""Playing with rests must trigger nothing, and a deliberate command must act at once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from appliance.gestures.arming import Arming, GestureEvent
from appliance.gestures.detector import GestureDetector
from appliance.gestures.matching.recogniser import Recogniser
from appliance.pipeline.frames_to_motion import Follower
from appliance.settings.schema import Settings
from appliance.settings.schema.gesture_names import BUILT_IN
from appliance.settings.schema.gestures import Gestures
from appliance.vision.detection.network import Network
from appliance.vision.frame import Picture
from tools.bench.gestures import acting, cast
from tools.bench.gestures.acting import FPS, Act, Cutout, Stand, tremor
from tools.bench.rendered.script import eased
from tools.bench.rendered.sensor import sensed
from tools.train.render.film import FilmedHand, Placement
from tools.train.render.repertoire import COMMON, POSES

# Every built-in gesture acts, so that nothing but the arming pose is in the way.
EAGER = Gestures(enabled=True, actions={name: "mute" for name in BUILT_IN if name != "horns"})
RESTING = [*COMMON, "beak", "claw", "point", "two", "thumb_up"]
COMMANDS = {"fist": "fist", "point": "one", "two": "two", "three": "three", "spread": "open"}
PHRASE_S, REST_S, WAY_S = 8.0, 10.0, 0.5
ROUND_S = PHRASE_S + REST_S + 2


def watched(
    pictures: Iterable[Picture], gestures: Gestures
) -> Iterator[tuple[float, int, list[GestureEvent]]]:
    """Each frame's time, count of hands and calls, as live but with no frame missed."""
    network, judge = Network(), Recogniser({}, gestures.in_use()).classify
    watcher, arming = GestureDetector(network, judge), Arming(gestures)
    with Follower(Settings(), network=network) as follower:
        for frame, _ in sensed(pictures, FPS):
            hands, _ = follower.follow(frame)
            if hands.count > 1:
                watcher, arming = GestureDetector(network, judge), Arming(gestures)
            made = watcher.update(frame, hands)
            yield frame.time_s, hands.count, arming.update(frame.time_s, made, watcher)


def phrase_and_rest(shapes: Sequence[Cutout], rng: np.random.Generator) -> Act:
    """One hand comes in, then the other. They play, one leaves, and the other idles and leaves."""
    stays = int(rng.integers(2))
    places_px = rng.uniform(-1, 1, (2, 24, 2)) @ (50, 40j) + [[170 + 290j], [470 + 290j]]
    widths_px, order = rng.uniform(58, 85, (2, 24)), rng.integers(len(shapes), size=24)

    def act(time_s: float) -> list[Stand]:
        stands = []
        for side in (stays, 1 - stays):
            first_s, last_s = (0, ROUND_S - 0.5) if side == stays else (0.8, PHRASE_S + 1.3)
            out = 1 - eased((time_s - first_s) / WAY_S) + eased((time_s - last_s) / WAY_S + 1)
            step, share = divmod(time_s, 1)
            now, blend = int(step), eased(2 * share)
            place_px, width_px = (
                (1 - blend) * row[side, now] + blend * row[side, now + 1]
                for row in (places_px, widths_px)
            )
            resting = side == stays and time_s > PHRASE_S + 1.3
            vibrato_px = 0 if resting or side else 3 * math.sin(38 * time_s)
            place_px += 380j * out + width_px * tremor(time_s) + vibrato_px
            if out < 1:
                cutout = shapes[order[int(time_s / 1.7)] if resting else 0]
                stands.append(Stand(cutout, place_px, width_px, 0.2 - 0.4 * side, bool(side)))
        return stands

    return act


def held(steps: Sequence[tuple[Cutout, float]], turn_rad: float = 0, mirrored: bool = False) -> Act:
    """Each shape for its seconds, in one place."""
    ends_s = np.cumsum([seconds for _, seconds in steps])

    def act(time_s: float) -> list[Stand]:
        cutout = steps[min(int(np.searchsorted(ends_s, time_s + 1e-6)), len(steps) - 1)][0]
        return [Stand(cutout, 320 + 250j + 70 * tremor(time_s), 70, turn_rad, mirrored)]

    return act


def _shape(hand: FilmedHand, name: str, rng: np.random.Generator, askew_deg: float) -> Cutout:
    roll_deg, tilt_deg = rng.uniform(-1, 1, 2) * (askew_deg, askew_deg / 2)
    return cast.rendered(hand, Placement(0, 0, 50, POSES[name], roll_deg, tilt_deg))


def measure_rests(data: Path, minutes: float, seed: int) -> Iterator[str]:
    rng, rooms = np.random.default_rng(seed), cast.rooms(data)
    counts, calls, rounds = np.zeros(3), [], math.ceil(60 * minutes / ROUND_S)
    for person in range(rounds):
        hand = FilmedHand(data, cast.PORTRAIT, 1000 * seed + person)
        shapes = [_shape(hand, "open", rng, 15)] + [_shape(hand, n, rng, 70) for n in RESTING]
        room = rooms[rng.integers(len(rooms))]
        for _, count, new in watched(
            acting.pictures(room, phrase_and_rest(shapes, rng), ROUND_S), EAGER
        ):
            counts[min(count, 2)] += 1 / FPS
            calls += new
    yield f"Playing: {counts[2]:.0f} s of two hands and {counts[1]:.0f} s of one"
    yield (
        f"    {sum(bool(call.detected.name) for call in calls)} gestures recognised, "
        f"{sum(call.arming for call in calls)} armings, "
        f"{sum(call.commanding for call in calls)} actions"
    )


def measure_commands(data: Path, seed: int) -> Iterator[str]:
    rng, rooms = np.random.default_rng(seed), cast.rooms(data)
    delays_s, armed, wrong, tries = [], 0, 0, 30
    for person in range(tries):
        hand = FilmedHand(data, cast.PORTRAIT, 1000 * seed + person)
        pose, name = list(COMMANDS.items())[person % len(COMMANDS)]
        start_s = 1.3 + rng.integers(3) / FPS
        steps = [(_shape(hand, "horns", rng, 20), start_s), (_shape(hand, pose, rng, 20), 1)]
        act = held(steps, rng.uniform(-math.pi, math.pi), bool(person % 2))
        filmed = acting.pictures(rooms[rng.integers(len(rooms))], act, start_s + 1)
        for time_s, _, calls in watched(filmed, EAGER):
            for call in calls:
                armed += call.arming
                wrong += call.commanding and call.detected.name != name
                delays_s += [time_s - start_s] * (call.commanding and call.detected.name == name)
    yield f"Commands: {tries} tried, {armed} armed, {len(delays_s)} acted, {wrong} wrong"
    if delays_s:
        yield f"    after {np.median(delays_s):.2f} s at the median, {max(delays_s):.2f} s at most"
