"""The notes that `theremin config` prints when a change has no effect or looks like a mistake."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from appliance.errors import ThereminError
from appliance.media.files import check_track
from appliance.service.control.client import connected
from appliance.service.supervisor.saved_state import SavedState
from appliance.service.supervisor.set_list import SetList
from appliance.settings.editing.lost_settings import written
from appliance.settings.file.entries import Entry
from appliance.settings.file.names import Name, did_you_mean
from appliance.settings.file.no_effect import why_idle
from appliance.settings.file.presets import BUILT_IN, PLAIN
from appliance.settings.file.source import Presets, Source, find_preset
from appliance.storage.paths import app_paths


class ActiveState(NamedTuple):
    preset: str
    calibrated: bool
    config: str | None = None  # the file that a running instrument follows


def active_state() -> ActiveState:
    """The preset and calibration of the running instrument, or else of its next start."""
    with suppress(ThereminError), connected() as client:
        status = client.status()
        return ActiveState(status.preset, status.calibration.startswith("made"), status.config)
    saved = SavedState(app_paths())
    return ActiveState(saved.chosen.preset, saved.calibration.value is not None)


def new_presets(source: Source, before: str, entries: list[Entry]) -> Iterator[str]:
    own = (entry.name.preset for entry in written(source, before).values())
    known = list(dict.fromkeys([*BUILT_IN, *filter(None, own)]))
    for name in dict.fromkeys(entry.name.preset for entry in entries):
        if name and name.casefold() not in map(str.casefold, known):
            meant = did_you_mean(name, known)
            undo = source.command("reset", str(Name(name)))
            yield f"There was no preset {name}, so it is a new one. " + (
                f"{meant} `{undo}` removes it." if meant else f"`theremin preset {name}` plays it."
            )


def missing_tracks(presets: Presets) -> Iterator[str]:
    """So that a song's missing track is found before the gig, and not when its turn comes."""
    for file in dict.fromkeys(settings.backing.file for settings in presets.values()):
        try:
            if file:
                check_track(Path(file))
        except ThereminError as error:
            yield f"backing.file: {error}"


def unheard(source: Source, entries: list[Entry]) -> Iterator[str]:
    """Explains each change that will have no audible effect."""
    now, presets = active_state(), source.load()
    if now.config and os.path.isabs(now.config) and now.config != str(source.path.absolute()):
        yield f"The instrument that is playing follows another file, {now.config}."
    yield from filter(None, [SetList(presets).problem])
    if any(str(entry.name).endswith("backing.file") for entry in entries):
        yield from missing_tracks(presets)
    playing = now.preset if now.preset in presets else PLAIN
    for name, _, _ in entries:
        assert name.key
        settings = presets[find_preset(name.preset or playing, presets)]
        if not name.preset and name.key.of(settings) != name.key.of(presets[PLAIN]):
            own = name._replace(preset=playing)
            yield f"The preset {playing} is chosen, and has its own value: {own}."
        elif reason := why_idle(name.key, settings, now.calibrated):
            yield f"{name} changes nothing in live play while {reason}."
