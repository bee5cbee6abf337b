"""Why a setting may change nothing that can be heard."""

from collections.abc import Callable
from typing import NamedTuple

from appliance.settings.file.keys import Key
from appliance.settings.schema import Settings


class _Rule(NamedTuple):
    keys: str
    is_idle: Callable[[Settings], bool]
    reason: str


_MIDI = "midi.channel midi.mode midi.bend_range midi.program midi.fine"
_RULES = (
    _Rule(
        "tuning.scale tuning.key tuning.scale_period",
        lambda s: not s.tuning.correction,
        "tuning.correction is 0",
    ),
    _Rule(
        "tuning.scale_period",
        lambda s: isinstance(s.tuning.scale, str),
        "tuning.scale is a name, and not a list",
    ),
    _Rule(
        "tuning.key",
        lambda s: s.tuning.scale == "chromatic",
        "tuning.scale is chromatic, which holds every note",
    ),
    _Rule("tuning.preview_db", lambda s: not s.tuning.preview, "tuning.preview is false"),
    _Rule("voice.brightness", lambda s: s.voice.name == "sine", "voice.name is sine"),
    _Rule("volume.one_hand_height", lambda s: not s.volume.one_hand, "volume.one_hand is false"),
    _Rule("voice.vowel", lambda s: s.voice.name != "vocal", "voice.name is not vocal"),
    _Rule("voice.vowel", lambda s: s.voice.sideways == "vowel", "voice.sideways steers it"),
    _Rule(
        "voice.brightness", lambda s: s.voice.sideways == "brightness", "voice.sideways steers it"
    ),
    _Rule(
        "voice.sideways",
        lambda s: s.voice.sideways == "brightness" and s.voice.name == "sine",
        "voice.name is sine",
    ),
    _Rule(
        "voice.sideways",
        lambda s: s.voice.sideways == "vowel" and s.voice.name != "vocal",
        "voice.name is not vocal",
    ),
    _Rule(
        "voice.sideways",
        lambda s: not getattr(s.effects, s.voice.sideways, True),
        "that effect's level is 0",
    ),
    _Rule(
        "voice.sideways_from voice.sideways_to",
        lambda s: s.voice.sideways == "off",
        "voice.sideways is off",
    ),
    _Rule("effects.delay_ms effects.feedback", lambda s: not s.effects.delay, "effects.delay is 0"),
    _Rule("effects.reverb_s", lambda s: not s.effects.reverb, "effects.reverb is 0"),
    _Rule("effects.width", lambda s: s.tuning.preview, "tuning.preview is true"),
    _Rule(
        "effects.width",
        lambda s: not (s.effects.delay or s.effects.reverb),
        "effects.delay and effects.reverb are 0",
    ),
    _Rule(
        "pitch.reference_palm",
        lambda s: not s.pitch.height_correction,
        "pitch.height_correction is false",
    ),
    _Rule(
        f"{_MIDI} midi.device midi.volume_controller midi.pitch_controller",
        lambda s: not s.midi.enabled,
        "midi.enabled is false",
    ),
    _Rule("midi.pitch_controller", lambda s: s.midi.mode == "notes", "midi.mode is notes"),
    _Rule("midi.bend_range", lambda s: s.midi.mode != "notes", "midi.mode is controllers"),
    _Rule(
        "panel.calibrate_pin panel.mute_pin panel.preset_pin panel.led_pin panel.actions",
        lambda s: not s.panel.enabled,
        "panel.enabled is false",
    ),
    _Rule(
        "midi_in.channel midi_in.programs midi_in.actions",
        lambda s: not s.midi_in.device,
        "midi_in.device is empty",
    ),
    _Rule(
        "gestures.arm gestures.armed_s gestures.actions",
        lambda s: not s.gestures.enabled,
        "gestures.enabled is false",
    ),
)


def why_idle(key: Key, settings: Settings, calibrated: bool) -> str | None:
    """Why the setting has no effect, as a clause to follow "while". None if it has one."""
    if calibrated and "calibrated" in (key.meta.extra or {}):
        return "a calibration is in use. `theremin calibrate --reset` ends that"
    reasons = (r.reason for r in _RULES if key.name in r.keys.split() and r.is_idle(settings))
    return next(reasons, None)
