"""Decides when a card's mixer is set, so that one which its owner has set is never changed.

ALSA cannot say who set a mixer. Its saved state does not tell either, since every clean shutdown
saves a fresh card's -20 dB too. So the box remembers how it first found each card.
"""

import time
from pathlib import Path

from msgspec import Struct

from appliance.devices.audio.mixer import Mixer, MixerControl
from appliance.devices.audio.sound_cards import card_id

FIRST_LEVEL_DB = -6.0  # plainly audible, with a margin for headphones
SETTLING_S = 1.0
BOOT_ID, DEV_SND = Path("/proc/sys/kernel/random/boot_id"), Path("/dev/snd")


class FreshCard(Struct, frozen=True):
    """A card that nobody had set up, and that has had no level since but the box's."""

    found: tuple[MixerControl, ...]  # a power cut brings this back
    given: tuple[MixerControl, ...]
    power_on: str  # changes with each boot, and each time that the card is plugged in


CardHistory = dict[str, FreshCard | None]  # by ALSA's id; None marks a card as its owner's


def wait_for_udev(card_number: int) -> None:
    """udev runs `alsactl` on a new card when it can already be opened, which would undo a level."""
    age_s = time.time() - (DEV_SND / f"controlC{card_number}").stat().st_ctime
    time.sleep(SETTLING_S - age_s if 0 <= age_s < SETTLING_S else 0)


def set_up_if_fresh(mixer: Mixer, history: CardHistory) -> tuple[Mixer, CardHistory]:
    """Returns both as they are afterwards."""
    name = card_id(mixer.card_number)
    node = DEV_SND / f"controlC{mixer.card_number}"
    power_on = f"{BOOT_ID.read_text().strip()} {node.stat().st_ino}"
    card = history.get(name)
    reset = card and card.power_on != power_on and mixer.controls == card.found
    if reset or (name not in history and mixer.looks_fresh):
        found, mixer = mixer.controls, mixer.set(FIRST_LEVEL_DB)
        return mixer, history | {name: FreshCard(found, mixer.controls, power_on)}
    if card and mixer.controls == card.given:
        return mixer, history | {name: FreshCard(card.found, card.given, power_on)}
    return mixer, history | {name: None}
