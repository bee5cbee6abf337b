"""Which sound card to play on. Reads only the kernel's lists, and opens no device."""

import re
from pathlib import Path
from typing import NamedTuple

from appliance.errors import ThereminError
from appliance.storage.paths import BOX, app_paths

ASOUND, SYS_CLASS = Path("/proc/asound"), Path("/sys/class")
JACK, HDMI = "headphone jack", "HDMI"
DAC_HINT = "An I2S board needs `sudo ./install.sh --dac NAME`: see docs/box.md."
# " 1 [vc4hdmi0       ]: vc4-hdmi - vc4-hdmi-0" gives the number, the id and the driver.
_CARD = re.compile(r"^ ?(\d+) \[(\S+) *\]: (.*?) - ", re.MULTILINE)
# "01-00: USB Audio : USB Audio : playback 1 : capture 1" gives the card and its device.
_PLAYBACK = re.compile(r"^(\d+)-(\d+): .* : playback \d+", re.MULTILINE)


class Card(NamedTuple):
    name: str  # ALSA's id, which is stable across boots; empty unless chosen automatically
    device: str
    kind: str


def choose(device: str, remembered: str | None) -> Card:
    if device != "auto":
        return Card("", device, "set by sound.device")
    if app_paths() != BOX:  # a desktop's sound server holds the cards, and knows the user's choice
        return Card("", "default", "system default")
    cards = playback_cards()
    if not cards:
        raise ThereminError(
            "No sound output was found. Plug in a USB sound card, or an HDMI display with "
            f"speakers. {DAC_HINT}"
        )
    return min(cards, key=lambda card: (_rank(card), card.name != remembered))


def playback_cards() -> list[Card]:
    """The cards that could be heard now, the best first."""
    playbacks = reversed(_PLAYBACK.findall(_read(ASOUND / "pcm")))
    first_devices = {int(number): int(device) for number, device in playbacks}
    cards = [
        _card(int(number), name, driver, first_devices[int(number)])
        for number, name, driver in _CARD.findall(_read(ASOUND / "cards"))
        if int(number) in first_devices
    ]
    return sorted((card for card in cards if card.kind != HDMI or _has_display(card)), key=_rank)


def card_id(number: int) -> str:
    return (ASOUND / f"card{number}/id").read_text().strip()


def _card(number: int, name: str, driver: str, first_device: int) -> Card:
    if driver == "vc4-hdmi":  # it takes only IEC958 frames, which `plughw` cannot make
        return Card(name, f"hdmi:CARD={name}", HDMI)
    kinds = {"USB-Audio": "USB", "bcm2835_headpho": JACK, "bcm2835_hdmi": HDMI}
    in_device_tree = (SYS_CLASS / f"sound/card{number}/device/of_node").exists()
    kind = kinds.get(driver, "I2S" if in_device_tree else "sound card")
    return Card(
        name, f"plughw:CARD={name}" + (f",DEV={first_device}" if first_device else ""), kind
    )


def _rank(card: Card) -> int:
    return {JACK: 1, HDMI: 2}.get(card.kind, 0)


def _has_display(card: Card) -> bool:
    """Asks the DRM connector, since the card's `eld` file still names an unplugged display."""
    port = 2 if card.name in ("vc4hdmi1", "b2") else 1  # b2 is the firmware driver's name for it
    statuses = SYS_CLASS.glob(f"drm/card*-HDMI-A-{port}/status")
    return any(_read(status).strip() == "connected" for status in statuses)


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:  # no driver is loaded yet, or the device has just left
        return ""
