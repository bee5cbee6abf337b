"""Runs `theremin gestures spell`."""

from pathlib import Path

import click

from appliance.cli.gestures_sources import Eyes, live
from appliance.cli.terminal import say
from appliance.errors import ThereminError
from appliance.gestures.recogniser import Recogniser
from appliance.gestures.spelling import Speller
from appliance.gestures.store import read_store
from appliance.gestures.watcher import Watcher
from appliance.media.kinds import spelt_text
from appliance.media.outputs import drafted
from appliance.service.client import connected
from appliance.service.signals import stop_on_signals
from appliance.settings import Settings
from appliance.settings.gesture_names import BUILT_IN


def spell_out(
    video: Path | None,
    save: Path | None,
    force: bool,
    pause_s: float,
    store: Path,
    settings: Settings,
) -> None:
    taught = read_store(store)
    # Without the built-in gestures that are in use, since their names are no part of a text.
    eyes = Eyes(settings, Recogniser(taught).judge)
    speller, watcher, early_end = Speller(pause_s), eyes.watcher(), None
    inputs = [path for path in (video, store) if path]
    outputs = [(save, spelt_text([*taught, *BUILT_IN]))] if save else []
    with drafted(outputs, inputs, force) as drafts:
        if video:
            for made in eyes.video(video, watcher):
                speller.see(made, watcher)
            say(speller.text)
        else:
            early_end = _spell_live(speller, watcher)
        for draft in drafts.values():
            draft.write_text(speller.text + "\n", "utf-8")
    if early_end:
        raise early_end


def _spell_live(speller: Speller, watcher: Watcher) -> ThereminError | None:
    """However it ends, what has been spelt is worth saving."""
    with stop_on_signals() as stop, connected() as client:
        say("Sign with one hand. Ctrl-C ends.", err=True)
        try:
            for _, made in live(client, watcher):
                if added := speller.see(made, watcher):
                    click.echo(added, nl=False)  # a name is printable
                if stop.wanted:
                    break
        except ThereminError as error:
            if not speller.text:
                raise
            return error
        finally:
            click.echo(nl=bool(speller.text))
    return None
