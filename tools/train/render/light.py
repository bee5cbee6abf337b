"""Light from a room's panorama plus one lamp, and the shadows that the hand casts on itself."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from .geometry import Floats, X, Y, Z, turn, unit

COLUMNS, ROWS = 12, 6
_AZIMUTH, _ELEVATION = np.meshgrid(
    (np.arange(COLUMNS) + 0.5) * 2 * np.pi / COLUMNS, (0.5 - (np.arange(ROWS) + 0.5) / ROWS) * np.pi
)
_RING = np.cos(_ELEVATION)
DIRECTIONS = np.dstack([_RING * np.sin(_AZIMUTH), np.sin(_ELEVATION), _RING * np.cos(_AZIMUTH)])


@dataclass(frozen=True)
class Light:
    """Directions are in camera axes and point at the light. Colours are linear RGB."""

    room_directions: Floats
    room_colours: Floats
    lamp_direction: Floats
    lamp_colour: Floats


def read_rooms(data: Path) -> list[Floats]:
    """Each panorama as a few distant lights that give a mean irradiance of one."""
    rooms = []
    for path in sorted(data.glob("rooms_*/panoramas/*.jpg")):
        picture = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_8)
        if picture is None:
            raise ValueError(f"{path} is not a picture. Replace or remove it.")
        linear = (picture[..., ::-1] / 255) ** 2.2
        # Tone mapping flattened the lamps and windows, which give most of a room's light.
        linear *= 1 + 8 * linear**4
        cells = cv2.resize(linear, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        colours = (cells * _RING[..., None]).reshape(-1, 3)
        # A camera's white balance removes most of a room's tint.
        colours = colours / colours.sum(axis=0) ** 0.7
        rooms.append(4 * colours / colours.sum(axis=0).mean())
    if not rooms:
        raise FileNotFoundError(f"{data} has no rooms_*/panoramas/*.jpg to light the hands with.")
    return rooms


def random_light(rooms: list[Floats], rng: np.random.Generator, backlit: bool) -> Light:
    room = rooms[rng.integers(len(rooms))]
    view = turn(Z, rng.uniform(0, 360)) @ turn(X, rng.uniform(-90, 30))
    directions = DIRECTIONS.reshape(-1, 3) @ (view @ turn(Y, rng.uniform(0, 360))).T
    lamp_direction = unit(rng.normal(size=3) + Z * (-1.5 if backlit else 1.0))
    tint = np.exp(rng.normal(0, 0.12) * np.array([1, 0, -1.3]))
    least, most = ((0.15, 0.8), (0.5, 2.5)) if backlit else ((0.25, 0.1), (0.8, 0.9))
    ambient, lamp = rng.uniform(least, most)
    return Light(directions, room * ambient, lamp_direction, tint * lamp)


def illuminate(
    light: Light, points_cm: Floats, normals: Floats, balls_cm: Floats, radii_cm: Floats
) -> Floats:
    """Per vertex: the room's RGB irradiance, and the share of the lamp that is not hidden.

    Balls along the bones stand in for the hand. Their shadows are soft, and move smoothly.
    """

    def offsets_along(vectors: Floats) -> Floats:
        return vectors @ balls_cm.T - (vectors * points_cm).sum(axis=1, keepdims=True)

    squared = (balls_cm**2).sum(axis=1) - offsets_along(points_cm) - points_cm @ balls_cm.T
    squared = np.maximum(squared, radii_cm**2)
    hidden = np.maximum(offsets_along(normals), 0) * radii_cm**2 / (squared * np.sqrt(squared))
    room = np.maximum(normals @ light.room_directions.T, 0) @ light.room_colours
    room *= np.exp(-1.1 * hidden.sum(axis=1, keepdims=True))

    ahead = offsets_along(light.lamp_direction[None])
    miss = np.sqrt(np.maximum(squared - ahead**2, 0)) / radii_cm
    shadow = np.clip(1.8 - 1.3 * miss, 0, 1) * np.clip(ahead / radii_cm - 0.8, 0, 1)
    return np.column_stack([room, 1 - shadow.max(axis=1)])
