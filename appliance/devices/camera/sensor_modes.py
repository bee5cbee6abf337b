"""Which of a Pi camera's sensor modes to play in. The fast ones see only the picture's middle."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from appliance.errors import ThereminError
from appliance.settings.schema.camera import MODE

WIDE_ENOUGH_DEG = 60
MAX_FPS = 120
AS_WIDE = 0.97  # the v1's fast mode gives up 1% of the width
# Across the whole sensor, behind Raspberry Pi's own lens. The other cameras take any lens.
LENS_DEG = {"ov5647": 53.5, "imx219": 62.2, "imx708": 66.0, "imx708_wide": 102.0}


class SensorMode(NamedTuple):
    size_px: tuple[int, int]
    bit_depth: int
    fps: float
    width_share: float  # of the sensor
    angle_deg: float | None

    @property
    def size(self) -> str:
        return "{}x{}".format(*self.size_px)

    def __str__(self) -> str:
        angle = (
            f"{self.angle_deg:.0f} degrees" if self.angle_deg else f"{self.width_share:.0%} wide"
        )
        return f"{self.size}:{self.bit_depth} ({self.fps:.0f} fps, {angle})"


def describe_modes(model: str, listed: Iterable[Mapping[str, Any]]) -> list[SensorMode]:
    """From picamera2's `sensor_modes`, where formats that are not raw have only a name."""
    raw = [mode for mode in listed if "crop_limits" in mode]
    whole_px = max((mode["crop_limits"][2] for mode in raw), default=0)
    lens_deg = LENS_DEG.get(model.removesuffix("_noir"))
    modes = []
    for mode in raw:
        share = mode["crop_limits"][2] / whole_px
        angle_deg = lens_deg and 2 * math.degrees(
            math.atan(share * math.tan(math.radians(lens_deg / 2)))
        )
        modes.append(SensorMode(mode["size"], mode["bit_depth"], mode["fps"], share, angle_deg))
    return modes


def choose_mode(modes: list[SensorMode], wanted: str) -> SensorMode:
    """`wanted` is the value of camera.mode."""
    if named := MODE.fullmatch(wanted):
        numbers = tuple(int(number) for number in named.groups() if number)
        fit = [mode for mode in modes if (*mode.size_px, mode.bit_depth)[: len(numbers)] == numbers]
        if not fit:
            offered = ", ".join(map(str, modes))
            raise ThereminError(
                f"The Pi camera has no mode {wanted.strip()}. "
                f'Set camera.mode to "auto", or to one of {offered}.'
            )
    else:
        fit = [mode for mode in modes if (mode.angle_deg or 0) >= WIDE_ENOUGH_DEG]
        fit = fit or [mode for mode in modes if mode.width_share >= AS_WIDE]
    return max(fit, key=_rank)


def _rank(mode: SensorMode) -> tuple[float, ...]:
    return round(min(mode.fps, MAX_FPS)), mode.width_share, mode.bit_depth, -mode.size_px[0]
