"""Settings of the buttons and the LED."""

from typing import Annotated

from msgspec import Meta, Struct

from appliance.errors import SettingError
from appliance.settings.schema.annotations import about


def _pin(part: str) -> Meta:
    return about(f"The GPIO number (BCM, not the header's) of the {part}. 0 means none.", "", 0, 27)


class Panel(Struct, frozen=True):
    """Buttons and the status LED."""

    enabled: Annotated[bool, about("Use the GPIO pins.")] = True
    # Raspberry Pi's audio HATs take 2, 3, 18 to 25 and 27.
    calibrate_pin: Annotated[int, _pin("calibrate button")] = 5
    mute_pin: Annotated[int, _pin("mute button")] = 6
    preset_pin: Annotated[int, _pin("preset button")] = 13
    led_pin: Annotated[int, _pin("status LED")] = 26

    def __post_init__(self) -> None:
        owners = {1: "a HAT's identity chip"}
        for part, pin in self.pins().items():
            if pin in owners:
                raise SettingError(
                    f"panel.{part}_pin cannot be {pin}, which {owners[pin]} uses. "
                    "Give a free GPIO number from 2 to 27, or 0 for none.",
                    f"panel.{part}_pin",
                    owners[pin],
                )
            owners[pin] = f"panel.{part}_pin"

    def pins(self) -> dict[str, int]:
        """The parts that have a pin."""
        parts = "calibrate", "mute", "preset", "led"
        return {part: pin for part in parts if (pin := getattr(self, f"{part}_pin"))}
