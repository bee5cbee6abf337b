"""Runs `theremin gestures spell`."""

from pathlib import Path

import click

from appliance.cli.gestures_sources import GestureReader, live
from appliance.cli.terminal import say
from appliance.errors import ThereminError
from appliance.gestures.detector import GestureDetector
from appliance.gestures.matching.recogniser import Recogniser
from appliance.gestures.spelling import Speller
from appliance.gestures.store import read_store
from appliance.media.output_kinds import spelt_text
from appliance.media.overwrite import drafted
from appliance.service.control.client import connected
from appliance.settings.schema import Settings
from appliance.settings.schema.gesture_names import BUILT_IN
from appliance.system.signals import stop_on_signals


def spell_out(
    video: Path | None,
    save: Path | None,
    force: bool,
    pause_s: float,
    store: Path,
    settings: Settings,
) -> None:
    taught = read_store(store)
    # The built-in command gestures are left out, since their names do not belong in a text.
    reader = GestureReader(settings, Recogniser(taught).classify)
    speller, detector, early_end = Speller(pause_s), reader.detector(), None
    inputs = [path for path in (video, store) if path]
    outputs = [(save, spelt_text([*taught, *BUILT_IN]))] if save else []
    with drafted(outputs, inputs, force) as drafts:
        if video:
            for detected in reader.video(video, detector):
                speller.update(detected, detector)
            say(speller.text)
        else:
            early_end = _spell_live(speller, detector)
        for draft in drafts.values():
            draft.write_text(speller.text + "\n", "utf-8")
    if early_end:
        raise early_end


def _spell_live(speller: Speller, detector: GestureDetector) -> ThereminError | None:
    """Returns an error in place of raising it, so that the caller can save the text so far."""
    with stop_on_signals() as stop, connected() as client:
        say("Sign with one hand. Ctrl-C ends.", err=True)
        try:
            for _, detected in live(client, detector):
                if added := speller.update(detected, detector):
                    click.echo(added, nl=False)  # gesture names need no escaping
                if stop.wanted:
                    break
        except ThereminError as error:
            if not speller.text:
                raise
            return error
        finally:
            click.echo(nl=bool(speller.text))
    return None
