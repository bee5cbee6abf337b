"""Chooses the settings for playing a video: a take's own, under those of the command line."""

import functools
import json
from operator import attrgetter
from pathlib import Path

from appliance.calibration.geometry import Calibration
from appliance.errors import ThereminError
from appliance.media.take_metadata import FIELD_SETTINGS, KEPT_SETTINGS, read_setups
from appliance.pipeline.offline import Setup
from appliance.settings.file.keys import KEYS
from appliance.settings.file.source import Source
from appliance.settings.schema import Settings


def setups_for(
    video: Path, source: Source, calibration: Calibration | None
) -> tuple[list[Setup], str | None]:
    """Returns one or more setups in time order, and a sentence on what came from the take."""
    kept = read_setups(video, "To play the frames alone, run `ffmpeg -i VIDEO plain.mp4`.")
    if not kept:
        return [Setup(source.settings(), calibration)], None

    @functools.cache
    def settings_with(*assignments: str) -> Settings:
        # The usual loader checks them like any other settings, and lets --set win.
        try:
            return source._replace(assignments=(*assignments, *source.assignments)).settings()
        except ThereminError as error:
            source.settings()  # a mistake in the user's own settings is told as usual
            raise ThereminError(
                f"The settings kept in {video} cannot be used. {error} "
                "To play it with others, add --preset default."
            ) from None

    names, setups = _left_to_take(source), []
    for from_s, then in kept:
        values = (f"{name}={json.dumps(v)}" for name, v in then.settings.items() if name in names)
        setups.append(Setup(settings_with(*values), calibration or then.calibration, from_s))
    used = {
        "field" if source.preset else "settings": bool(names),
        "calibration": not calibration and any(then.calibration for _, then in kept),
    }
    listed = " and ".join(what for what, is_used in used.items() if is_used)
    return setups, f"It was played with the take's own {listed}." if listed else None


def _left_to_take(source: Source) -> set[str]:
    """The names of the settings that neither --config nor --preset decides."""
    if source.named:
        return set()
    if not source.preset:
        return {name for name in KEYS if name.startswith(KEPT_SETTINGS)}
    # As in live play, a preset replaces the sound of the one before, and the field stays in place.
    plain, preset = Source().settings(), Source(preset=source.preset).settings()
    field = (name for name in KEYS if name.startswith(FIELD_SETTINGS))
    return {name for name in field if attrgetter(name)(plain) == attrgetter(name)(preset)}
