"""Six movements, taught from five clips each and tried with other hands, speeds and sizes."""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from appliance.vision.frame import Picture
from tools.bench.gestures import acting, cast, poses
from tools.bench.gestures.acting import FPS, Cutout, Stand, tremor
from tools.bench.rendered.script import eased
from tools.bench.rendered.sensor import sensed
from tools.bench.rendered.studio import EXPOSURE_S, lay, smeared
from tools.train.data import sources
from tools.train.render.film import FilmedHand, Placement, lens

REST_S = 0.4  # before the movement, and after it
PALM_CM = 8.0


class Take(NamedTuple):
    """How one person makes a movement."""

    length_s: float = 1.0
    reach: float = 2.5  # in palm widths
    palm_px: float = 70
    lean_rad: float = 0
    bow: float = 0  # how far the path curves away from its ideal shape
    habit: float = 0.5  # where a circle starts, and how often a wave swings
    mirrored: bool = False


def _through(*corners: complex) -> Callable[[float, float], complex]:
    return lambda u, _: complex(np.interp(u, np.linspace(0, 1, len(corners)), corners))


# Position, in units of `Take.reach`, from progress (0 to 1) and `Take.habit`. A push and a pull
# change only the size.
PATHS: dict[str, Callable[[float, float], complex]] = {
    "left": _through(0.5, -0.5),
    "right": _through(-0.5, 0.5),
    "circle": lambda u, habit: 0.4 * cmath.exp(2j * math.pi * (habit + u * (0.95 + 0.2 * habit))),
    "wave": lambda u, habit: 0.3 * math.sin(math.pi * u * (4 + round(2 * habit))),
    "push": _through(0, 0),
    "z": _through(-0.4 - 0.35j, 0.4 - 0.35j, -0.4 + 0.35j, 0.4 + 0.35j),
    "up": _through(0.4j, -0.4j),
    "pull": _through(0, 0),
    "corner": _through(-0.3 - 0.4j, -0.3 + 0.3j, 0.4 + 0.3j),
    "nod": lambda u, _: 0.3j * math.sin(4 * math.pi * u),
    "eight": lambda u, _: 0.25 * math.sin(4 * math.pi * u) + 0.4j * math.sin(2 * math.pi * u),
    "wander": lambda u, h: sum(0.2 * cmath.exp(1j * k * (u + 40 * h * k)) for k in (4, -7, 9)),
}
TAUGHT, UNTAUGHT = list(PATHS)[:6], list(PATHS)[6:]
_SLOWER = {"circle": 1.6, "wave": 2.0, "z": 1.8, "nod": 1.8, "eight": 2.0, "wander": 2.0}
_GROWTH = {"push": 0.17, "pull": -0.17}  # for each palm width of reach


def length_of(name: str, take: Take) -> float:
    return 2 * REST_S + take.length_s * _SLOWER.get(name, 1)


def posture(name: str, take: Take, time_s: float) -> tuple[complex, float, float]:
    """The palm's place in its own widths, the log of its growth, and its turn."""
    share = (time_s - REST_S) / (length_of(name, take) - 2 * REST_S)
    # A single stroke eases in and out. Longer movements keep a steadier speed.
    way = eased(share) if name not in _SLOWER else (eased(share) + 2 * min(max(share, 0), 1)) / 3
    place = PATHS[name](way, take.habit)
    place += 1j * take.bow * (place.imag + place.real**2)
    place *= take.reach * cmath.exp(1j * take.lean_rad)
    return (
        place + tremor(time_s),
        _GROWTH.get(name, 0) * take.reach * (way - 0.5),
        0.12 * place.real,
    )


def flat(name: str, take: Take, cutout: Cutout, room: Picture) -> Iterator[Picture]:
    def act(time_s: float) -> list[Stand]:
        place, growth, turn_rad = posture(name, take, time_s)
        place_px, width_px = 320 + 290j + take.palm_px * place, take.palm_px * math.exp(growth)
        return [Stand(cutout, place_px, width_px, turn_rad, take.mirrored)]

    return acting.pictures(room, act, length_of(name, take))


def _rendered_frames(
    name: str, take: Take, data: Path, person: int, room: Picture
) -> Iterator[Picture]:
    """In perspective, and off the lens's axis. The hand tilts and rolls as it goes."""
    camera = lens(62)
    hand, last_px = FilmedHand(data, camera, person, take.mirrored), None
    for number in range(round(length_of(name, take) * FPS)):
        place, growth, turn_rad = posture(name, take, number / FPS)
        at_cm = PALM_CM * place + complex(8 * take.habit - 4, 5)
        height_cm = camera.focal_px * PALM_CM / take.palm_px * math.exp(-growth)
        heading_deg = math.degrees(turn_rad) * (1 if take.mirrored else -1)
        placement = Placement(at_cm.real, -at_cm.imag, height_cm, heading_deg=heading_deg)
        layer = hand.render(replace(placement, roll_deg=10 * place.real, tilt_deg=10 * place.imag))
        at_px = at_cm * camera.focal_px / height_cm
        travel_px, last_px = (at_px - (last_px or at_px)) * EXPOSURE_S * FPS, at_px
        sharp = np.asarray(cv2.cvtColor(layer.bgra, cv2.COLOR_RGBA2mRGBA), np.uint8)
        view = room.copy()
        lay(view, smeared(sharp, np.array([travel_px.real, travel_px.imag])))
        yield view


def _random_take(rng: np.random.Generator, teaching: bool) -> Take:
    wide = 0.3 if teaching else 1
    factors = np.exp(wide * rng.uniform(-1, 1, 3) * (0.8, 0.4, 0.25))
    length_s, reach, palm_px = factors * (0.9, 2.4, 62)
    lean_rad, bow = wide * rng.uniform(-0.25, 0.25, 2)
    habit, mirrored = rng.random(), not teaching and rng.random() < 0.5
    return Take(length_s, reach, palm_px, lean_rad, bow, habit, mirrored)


def measure(data: Path, scratch: Path, cache: Path, seed: int) -> Iterator[str]:
    rooms = cast.rooms(data)
    people = [own for own in cast.digits(data).values() if sources.is_set_aside(own[0])]
    palms = [path for own in people for path in own if poses.digit(path) == "5"]

    def clips(kind: str, names: list[str], count: int) -> list[Path]:
        paths = []
        for number, name in enumerate(names * count):
            paths.append(path := cache / f"{name}_{kind}_{seed}_{number}.mp4")
            rng = np.random.default_rng([seed, number, *kind.encode()])
            take, room = _random_take(rng, kind == "teach"), rooms[rng.integers(len(rooms))]
            if not path.exists():
                if kind == "solid":
                    made = _rendered_frames(name, take, data, int(rng.integers(1000)), room)
                else:
                    palm = palms[0 if kind == "teach" else rng.integers(1, len(palms))]
                    made = flat(name, take, cast.photographed(palm), room)
                noisy = (frame.bgr for frame, _ in sensed(made, FPS))
                acting.write_video(cache / "draft.mp4", noisy).replace(path)
        return paths

    def label(path: Path) -> str:
        return path.name.split("_")[0]

    cache.mkdir(parents=True, exist_ok=True)
    store, photos = scratch / "movements.json", clips("photo", TAUGHT, 12)
    yield f"Movements: {poses.teach(store, clips('teach', TAUGHT, 5), label)}"
    yield f"    photos moved along paths: {poses.score(store, photos, label)}"
    yield f"    rendered in 3D: {poses.score(store, clips('solid', TAUGHT, 4), label)}"
    yield f"    six untaught ones: {poses.unknown_share(store, clips('other', UNTAUGHT, 4))}"
    known = [path for path in photos if label(path) in ("circle", "wave", "push")][:18]
    yield f"    built-in ones: {poses.score(scratch / 'none.json', known, label)}"
