"""Collects the examples for `theremin gestures teach`."""

from collections.abc import Sequence
from pathlib import Path

from appliance.cli.gestures_sources import GestureReader, live
from appliance.cli.terminal import progress, say
from appliance.errors import ThereminError
from appliance.gestures.features.examples import Example, Taught
from appliance.gestures.matching.conflicts import conflicting_names
from appliance.gestures.matching.recogniser import Gallery
from appliance.gestures.store import MAX_EXAMPLES
from appliance.gestures.teaching import MOVEMENT_EXAMPLES, POSE_S, ExampleCollector
from appliance.media.files import check_input
from appliance.service.control.client import connected
from appliance.settings.schema import Settings

TIMEOUT_S = 30.0


def from_files(paths: Sequence[Path], settings: Settings) -> list[Example]:
    if len(paths) > MAX_EXAMPLES:
        raise ThereminError(f"A store holds at most {MAX_EXAMPLES} examples. Name fewer files.")
    for path in paths:
        check_input(path, "picture or video")
    reader, examples = GestureReader(settings, Gallery({}).classify), []
    with progress(paths, len(paths), "Learning") as each:
        for path in each:
            if not (found := reader.examples(path)):
                raise ThereminError(
                    f"{path} shows no hand, or more than one, so nothing was taught. "
                    "Leave it out, or show one whole hand alone."
                )
            examples += found
    return examples


def from_camera(name: str, settings: Settings) -> list[Example]:
    collector = ExampleCollector()
    detector = GestureReader(settings, Gallery({}).classify).detector()
    with connected() as client:
        say(
            f"Show {name} with one hand. Hold a pose for {POSE_S:g} seconds, or make a movement "
            f"{MOVEMENT_EXAMPLES} times, with a short stop after each."
        )
        start_s, counted = None, 0
        for time_s, detected in live(client, detector):
            collector.update(detected, detector)
            if examples := collector.enough():
                return examples
            if collector.repeats > counted:
                counted = collector.repeats
                say(f"Movement {counted} of {MOVEMENT_EXAMPLES}.")
            start_s = time_s if start_s is None else start_s
            if time_s - start_s > TIMEOUT_S:
                break
    raise ThereminError(
        f"No gesture was seen in {TIMEOUT_S:g} seconds, so nothing was taught. "
        "Keep one whole hand in view, and the other out: `theremin monitor` shows the picture."
    )


def warn_of_conflicts(name: str, new: list[Example], taught: Taught, settings: Settings) -> None:
    for other in conflicting_names(name, new, taught, settings.gestures.in_use()):
        say(
            f"Warning: {name} is too like {other}, and they will be confused. "
            "Forget one, or make them more different.",
            err=True,
        )
