"""Settings of the buttons and the LED."""

from typing import Annotated

from msgspec import Meta, Struct, field

from appliance.errors import SettingError
from appliance.settings.schema.annotations import about
from appliance.settings.schema.bindings import Bindings, bindings

BUTTONS = "calibrate", "mute", "preset"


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
    actions: Annotated[
        dict[str, str],
        about(
            "What each button does, with the actions of gestures. Name one as calibrate, mute or "
            'preset, or add another as "gpio 17". Hold or release may follow the name.'
        ),
    ] = field(
        default_factory=lambda: {
            "calibrate": "calibrate",
            "calibrate hold": "reset calibration",
            "mute": "mute",
            "preset": "next preset",
            "preset hold": "pair phone",
        }
    )

    def __post_init__(self) -> None:
        owners = {1: "a HAT's identity chip"}
        for part, pin in self.pins().items():
            if pin in owners:
                raise SettingError(
                    f"{setting_of(part)} cannot be {pin}, which {owners[pin]} uses. "
                    "Give a free GPIO number from 2 to 27, or 0 for none.",
                    setting_of(part),
                    owners[pin],
                )
            owners[pin] = setting_of(part)

    def pins(self) -> dict[str, int]:
        """The parts that have a pin."""
        fixed = {part: getattr(self, f"{part}_pin") for part in (*BUTTONS, "led")}
        added = {name: int(name.split()[1]) for name in self.bound() if name not in fixed}
        return {part: pin for part, pin in (fixed | added).items() if pin}

    def bound(self) -> Bindings:
        return bindings("panel.actions", self.actions, {"gpio": range(2, 28)}, BUTTONS)


def setting_of(part: str) -> str:
    """The setting that gives this part its pin."""
    return f"panel.actions.{part}" if part.startswith("gpio") else f"panel.{part}_pin"
