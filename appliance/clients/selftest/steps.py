"""The steps of docs/hardware-check.md: what the owner does, and what is asked or measured."""

from collections.abc import Callable
from typing import NamedTuple

from appliance.clients.doctor.findings import Finding
from appliance.clients.selftest import measures
from appliance.service.control.protocol import FrameView, Status

Measure = Callable[[measures.Watcher, measures.Tell], tuple[list[Finding], FrameView]]


class CheckStep(NamedTuple):
    subject: str
    task: str
    check: str | Measure  # a question, to which yes means that it works
    applies: Callable[[Status], object] = lambda _: True


STEPS = (
    CheckStep(
        "start",
        "Think back to when you switched the box on.",
        "Was there one soft chord, and is the LED, if there is one, lit?",
    ),
    CheckStep(
        "power cut",
        "This is done beforehand: mute the box, pull its plug, switch it on again, and unmute it.",
        "Did it come back by itself, still muted?",
    ),
    CheckStep(
        "picture",
        "In another terminal, run `theremin monitor`, and hold both hands over the box.",
        "Is one hand blue and the other green, with nothing else marked?",
    ),
    CheckStep(
        "calibration",
        "Press the calibrate button and follow the tones, or run `theremin calibrate`.",
        "Do the two poses now play the lowest note and the highest?",
    ),
    CheckStep(
        "sound",
        "Play a slow glide, and then some vibrato.",
        "Is the sound loud enough, free of clicks, and quick to follow?",
    ),
    CheckStep(
        "held note",
        "Rest your pitch arm on something firm, and hold a note with both hands.",
        measures.held_note,
    ),
    CheckStep(
        "returns",
        "Choose a rest that puts your pitch hand in the same place each time, such as a chair's "
        "back under the wrist. Hold a note there.",
        measures.returns,
    ),
    CheckStep(
        "lamp",
        "Hold a note on that rest, while a lamp is switched on and off by foot or by a friend.",
        measures.changing_light,
    ),
    CheckStep(
        "buttons",
        "Press mute twice. Press preset until the first sound is back.",
        "Did each press act once, with the LED blipping while muted?",
    ),
    CheckStep(
        "unplugging",
        "While a note sounds, unplug a USB sound card or webcam, and plug it in again.",
        "Did it play again within 5 s?",
    ),
    CheckStep(
        "MIDI",
        "While a note sounds, have `sudo systemctl kill --signal KILL theremin` run.",
        "Did the synthesizer's note end, and play resume?",
        lambda status: "MIDI" in status.outputs,
    ),
    CheckStep(
        "Coral",
        "While a note sounds, unplug the Coral.",
        "Did the note go on, and does `theremin status` now say CPU?",
        lambda status: status.network.startswith("Coral"),
    ),
)
