"""Recipes for pictures without hands: tiles of contact sheets, and views of panoramas."""

import itertools
import tomllib
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import ThereminError
from appliance.media.pictures import read_picture
from tools.data.manifest import Checkout
from tools.data.photos import resized, save

FACE_TILES = tomllib.loads(Path(__file__).with_name("faces.toml").read_text())
PAPER_LEVEL = 245  # a sheet's background is brighter than this
# Rings of evenly spaced views: their name, count, elevation and first azimuth, in degrees.
Rings = tuple[tuple[str, int, int, int], ...]
HALL_RINGS = ("up", 4, 70, 15), ("level", 7, 0, 15), ("floor", 1, -60, 15)
HOME_RINGS = ("up", 4, 75, 20), ("up", 8, 45, 0), ("level", 10, 10, 9), ("down", 4, -25, 38)


def faces(checkout: Checkout, out: Path, use: str = "t", prefix: str = "images/") -> None:
    for name, path in checkout.files.items():
        sheet, key = read_picture(path), name.lower().replace(" ", "_")
        uses, inked = FACE_TILES[key].split(), sheet.min(axis=2) < PAPER_LEVEL
        rows, columns = _bands(inked.mean(1), len(uses)), _bands(inked.mean(0), len(uses[0]))
        if len(rows) < len(uses) or len(columns) < len(uses[0]):
            raise ThereminError(f"{path} is not a grid of {len(uses)} by {len(uses[0])} pictures.")
        for row, column in np.argwhere(np.array([list(word) for word in uses]) == use):
            tile = resized(sheet[rows[row], columns[column]], (192, 192))
            save(out / f"{prefix}{key}_r{row}c{column}.jpg", tile)


def _bands(inked_shares: np.ndarray, count: int) -> list[slice]:
    """Where the tiles lie along one axis. Captions are too thin to count."""
    edges = np.flatnonzero(np.diff(np.r_[0, inked_shares > 0.4, 0])).reshape(-1, 2)
    edges = edges[edges[:, 1] - edges[:, 0] > len(inked_shares) / (3 * count)]
    if len(edges) == 1:  # the tiles touch
        edges = np.array(
            [*itertools.pairwise(np.linspace(edges.min(), edges.max(), count + 1, dtype=int))]
        )
    return [slice(*pair) for pair in edges]


def textures(checkout: Checkout, out: Path) -> None:
    """The sheets hold 128 px thumbnails. Those that are not square leave paper in their corner."""
    for name, path in checkout.files.items():
        sheet = read_picture(path)
        tops, lefts = range(17, len(sheet) - 126, 176), range(17, sheet.shape[1] - 126, 144)
        for number, (top, left) in enumerate(itertools.product(tops, lefts), 1):
            tile = sheet[top : top + 126, left : left + 126]
            if max(tile[-8:].mean(), tile[:, -8:].mean()) < PAPER_LEVEL:
                save(out / "images" / f"{name.lower()}_{number:03}.jpg", tile)


def rooms(checkout: Checkout, out: Path, rings: Rings, fov_deg: float, prefix: str = "") -> None:
    """With a `prefix`, only the views are stored, in `out` itself."""
    for name, path in checkout.files.items():
        panorama = _tone_mapped(path) if path.suffix == ".hdr" else read_picture(path)
        if not prefix:
            save(out / "panoramas" / f"{name}.jpg", panorama)
        numbers = itertools.count()
        for ring, count, elevation_deg, first_deg in rings:
            for azimuth_deg in first_deg + 360 * np.arange(count) / count:
                view = _view(panorama, *np.radians([azimuth_deg, elevation_deg, fov_deg]))
                save(out / f"{prefix or 'images/'}{name}_{ring}{next(numbers):02}.jpg", view)


def _tone_mapped(path: Path) -> np.ndarray:
    """Reinhard's curve, with the median brightness at middle grey."""
    radiance = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if radiance is None:
        raise ThereminError(f"{path} is not a Radiance picture.")
    exposed = 0.22 * resized(radiance, (1024, 512)) / np.median(radiance.mean(axis=2))
    return np.rint(255 * (exposed / (1 + exposed)) ** (1 / 2.2)).astype(np.uint8)


def _view(panorama: np.ndarray, azimuth_rad: float, rise_rad: float, fov_rad: float) -> np.ndarray:
    """What a 320x240 pinhole camera sees."""
    half = np.tan(fov_rad / 2)
    x, y = np.meshgrid(half * np.linspace(-1, 1, 320), half * np.linspace(0.75, -0.75, 240))
    up, ahead = np.sin(rise_rad) + y * np.cos(rise_rad), np.cos(rise_rad) - y * np.sin(rise_rad)
    columns = (np.arctan2(x, ahead) + azimuth_rad) / (2 * np.pi) % 1 * panorama.shape[1]
    rows = (0.5 - np.arctan2(up, np.hypot(x, ahead)) / np.pi) * (len(panorama) - 1)
    map_x, map_y = columns.astype(np.float32), rows.astype(np.float32)
    return cv2.remap(panorama, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
