"""The page's controls, made from the settings' declaration. A new setting gets one by itself."""

import re

from appliance.notes import NAMES, nearest_note, note_cents
from appliance.practice.exercises import EXERCISES
from appliance.service.control.protocol import InForce
from appliance.settings.file.adjustments import ADJUSTABLE
from appliance.settings.file.keys import KEYS, Key
from appliance.settings.file.no_effect import why_idle
from appliance.settings.schema.music import HIGHEST_NOTE, LOWEST_NOTE
from appliance.settings.schema.practice import HIGHEST_DRONE, LOWEST_DRONE
from appliance.settings.schema.scales import SCALES

# These keys take any text, of which the page offers the usual.
_OFFERED = {"tuning.key": NAMES, "tuning.scale": tuple(SCALES)}
# The fields whose names say too little under a knob.
_LABELS = {
    "voice.name": "Voice",
    "practice.drone_db": "Drone level",
    "practice.metronome_db": "Click level",
    "effects.delay_ms": "Delay time",
    "effects.reverb_s": "Reverb time",
    "tuning.reference_hz": "Pitch of A4",
}
# The card that holds a control is named for its section, but for these.
_GROUPS = {
    **dict.fromkeys(
        ("tuning.lowest", "tuning.highest", "tuning.octave", "tuning.linearity"), "range"
    ),
    **dict.fromkeys(("voice.sideways", "voice.sideways_from", "voice.sideways_to"), "sideways"),
    "practice.drone_db": "drone",
    "practice.metronome_db": "metronome",
}


def form() -> dict[str, object]:
    """All that the page builds once, as it loads."""
    drones = _notes(LOWEST_DRONE, HIGHEST_DRONE)
    tempo, beats = (_control(KEYS[f"practice.{name}"]) for name in ("tempo_bpm", "beats"))
    return {
        "controls": [_control(key) for key in ADJUSTABLE.values()],
        # These are sent as commands, as a pedal's would be, and so belong to no preset.
        "practice_controls": [
            tempo | {"key": "bpm", "group": "metronome", "whole": True},
            beats | {"key": "beats", "group": "metronome"},
            {"key": "note", "group": "drone", "label": "Note", "choices": drones},
            {"key": "fifth", "group": "drone", "label": "With its fifth", "switch": True},
        ],
        "exercises": [
            {"name": name, "title": exercise.title, "grade": exercise.grade}
            for name, exercise in EXERCISES.items()
        ],
        "note_names": NAMES,
    }


def values_of(now: InForce) -> dict[str, object]:
    keys = ADJUSTABLE.values()
    return {
        "preset": now.preset,
        "values": {key.name: key.of(now.settings) for key in keys},
        "adjusted": now.adjusted,
        "idle": {key.name: why for key in keys if (why := _why_idle(key, now))},
        "low_is_loud": now.settings.volume.reversed,
    }


def _control(key: Key) -> dict[str, object]:
    choices = _notes(LOWEST_NOTE, HIGHEST_NOTE) if key.is_note else key.choices
    return {
        "key": key.name,
        "group": _GROUPS.get(key.name, key.section),
        "label": _label(key),
        "about": key.meta.description,
        "unit": key.unit,
        "choices": choices or _OFFERED.get(key.name),
        "switch": bool in key.kinds,
        "whole": int in key.kinds,
        "low": key.meta.ge,
        "high": key.meta.le,
    }


def _notes(lowest: str, highest: str) -> tuple[str, ...]:
    pitches_cents = range(round(note_cents(lowest)), round(note_cents(highest)) + 1, 100)
    return tuple(nearest_note(cents)[0] for cents in pitches_cents)


def _label(key: Key) -> str:
    words = key.field.removesuffix(f"_{key.unit.lower()}").replace("_", " ")
    return _LABELS.get(key.name, words.capitalize())


def _why_idle(key: Key, now: InForce) -> str | None:
    """In the page's own labels, since it never shows a key's name."""
    if reason := why_idle(key, now.settings, calibrated=False):
        for other in ADJUSTABLE.values():
            reason = re.sub(rf"{re.escape(other.name)}\b", _label(other).lower(), reason)
        return f"No effect while {reason}."
    return None
