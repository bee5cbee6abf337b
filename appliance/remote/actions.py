"""What a paired phone may have the instrument do. Each waits for the socket or the disk."""

import time
from pathlib import Path

from msgspec import Struct

from appliance import commands
from appliance.errors import ThereminError
from appliance.service.control.client import Client, connected
from appliance.service.control.protocol import InForce
from appliance.settings.editing.assignment import with_entries
from appliance.settings.editing.own_presets import save_preset
from appliance.settings.editing.save import change
from appliance.settings.file.entries import Entry, flattened
from appliance.settings.file.keys import KEYS
from appliance.settings.file.names import Name, folded
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import Source
from appliance.settings.octave_shift import shifted
from appliance.storage.paths import app_paths

RELOAD_S = 5.0  # for the instrument to read a saved file


class _PageAction(Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass


class Save(_PageAction, frozen=True):
    """Writes the chosen preset's adjustments into the settings file."""


class SaveAs(_PageAction, frozen=True):
    """Keeps the present sound as a new preset, and changes to it."""

    name: str


class OrderSongs(_PageAction, frozen=True):
    names: tuple[str, ...]
    before: tuple[str, ...]  # the list that the page changed, which may be out of date


class SwitchBacking(_PageAction, frozen=True):
    """Starts or stops the backing track. Unlike `PlayBacking`, it cannot name a file."""

    on: bool


# Those that carry a path, an address, raw MIDI or a whole calibration are left out.
Action = (
    commands.Mute
    | commands.ChoosePreset
    | commands.PreviousPreset
    | commands.ChooseSong
    | commands.Adjust
    | commands.Revert
    | commands.Calibrate
    | commands.CancelCalibration
    | commands.ResetCalibration
    | commands.Record
    | commands.DeleteTake
    | commands.Drone
    | commands.Metronome
    | commands.TapTempo
    | commands.Loop
    | commands.Practise
    | SwitchBacking
    | Save
    | SaveAs
    | OrderSongs
)


def perform(action: Action) -> str:
    """Returns what was done, in words."""
    with connected() as client:
        match action:
            case Save():
                return _save(client)
            case SaveAs(name):
                return _save_as(client, name.strip())
            case OrderSongs(names, before):
                return _order_songs(followed_source(client), names, before)
            case SwitchBacking(on):
                return client.ask(commands.PlayBacking(on))
            case _:
                return client.ask(action)


def followed_source(client: Client) -> Source:
    """The file that the instrument follows, which on a PC may be one from its `--config`."""
    path = Path(client.status().config)
    return Source(None if path == app_paths().config else path)


def in_force() -> InForce:
    with connected() as client:
        return next(news for news in client.watch(settings=True) if isinstance(news, InForce))


def _save(client: Client) -> str:
    now = in_force()
    if not now.adjusted:
        raise ThereminError(f"{now.preset} has no changes to save.")
    preset, keys = None if now.preset == PLAIN else now.preset, map(KEYS.__getitem__, now.adjusted)
    entries = [Entry(Name(preset, key.section, key), key.of(now.settings), "") for key in keys]
    notes = change(followed_source(client), lambda text: with_entries(text, entries))
    return " ".join((f"Saved {now.preset}.", *notes))


def _save_as(client: Client, name: str) -> str:
    """It replaces no preset, since the one that it replaced might have had a lower ceiling."""
    now, status = in_force(), client.status()
    if name.casefold() in folded(status.presets):
        raise ThereminError(f"There is a preset {name} already. Choose another name.")
    notes = save_preset(followed_source(client), name, shifted(now.settings, status.octave_shift))
    deadline_s = time.monotonic() + RELOAD_S
    while name not in (status := client.status()).presets and time.monotonic() < deadline_s:
        time.sleep(0.05)
    if name in status.presets and status.preset == now.preset:  # a pedal may have moved on
        client.ask(commands.Revert())
        client.ask(commands.ChoosePreset(name))
    return " ".join((f"Saved {name}.", *notes))


def _order_songs(source: Source, names: tuple[str, ...], before: tuple[str, ...]) -> str:
    entries = [Entry(*pair, "") for pair in flattened(("stage", "set_list"), list(names))]

    def edit(text: str) -> str:
        if folded(source.parse(text).presets[PLAIN].stage.set_list) != folded(before):
            raise ThereminError("The set list was changed elsewhere. Look at it, and try again.")
        return with_entries(text, entries)

    return " ".join(("Saved the set list.", *change(source, edit)))
