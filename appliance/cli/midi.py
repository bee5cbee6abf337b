"""`theremin midi`: bind the pedals of a MIDI controller."""

import math
from pathlib import Path

import click

from appliance.cli.terminal import say
from appliance.commands import ChoosePreset
from appliance.errors import ThereminError
from appliance.service.control.client import Client, connected
from appliance.service.control.protocol import Pedal, Status, Subsystem
from appliance.settings.editing.save import change
from appliance.settings.editing.toml_edit import with_value
from appliance.settings.file.load import find_name
from appliance.settings.file.names import resolve
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import Source
from appliance.settings.schema.actions import typed_command
from appliance.settings.schema.bindings import Touch

PATIENCE_S = 30.0
SETTLE_S = 0.3  # the news that it should report every pedal takes this long to reach the reader
RELEASE_S = 5.0


@click.group()
def midi() -> None:
    """Bind the pedals of the MIDI controller that midi_in.device names."""


@midi.command(context_settings={"ignore_unknown_options": True})  # for a negative number
@click.argument("words", nargs=-1, required=True, metavar="ACTION")
@click.option("--hold", is_flag=True, help="Bind holding the pedal down, and not pressing it.")
@click.option("--latching", is_flag=True, help="For a pedal that sends on and off by turns.")
def learn(words: tuple[str, ...], hold: bool, latching: bool) -> None:
    """Bind the next thing pressed to ACTION, such as `next song`. `none` takes a binding away."""
    if hold and latching:
        raise click.UsageError("A latching pedal cannot be held. Give only one of the two.")
    command = typed_command(action := " ".join(words))
    touches = [Touch.HOLD] if hold else [Touch.PRESS, Touch.RELEASE] if latching else [Touch.PRESS]
    with connected() as client:
        status = client.status()
        if isinstance(command, ChoosePreset) and command.name:
            find_name(command.name, status.presets)
        switch = _next_pedal(client, hold).switch
    keys = (f"{switch} {touch.value}".strip() for touch in touches)
    names = [resolve(("midi_in", "actions", key)) for key in keys]
    source, replaced = Source(Path(status.config)), []

    def edit(text: str) -> str:
        before = source.parse(text).presets[PLAIN].midi_in.actions
        for name in names:
            if (old := before.get(str(name.item), action)) != action:
                replaced.append(f"It replaces {old!r}.")
            text = with_value(text, name, action)
        return text

    notes = change(source, edit)
    say(" ".join((*(f"{name.item} = {action!r}." for name in names), *replaced, *notes)))


def _next_pedal(client: Client, until_released: bool) -> Pedal:
    """The instrument obeys no pedal for as long as this watches."""
    statuses = (each for each in client.watch(learning=True) if isinstance(each, Status))
    first, asked, pressed_s = next(statuses), False, math.inf
    for now in statuses:
        if now.midi_in == "off":
            raise ThereminError(
                "No MIDI controller is named. Find yours with `aconnect -i`, "
                "and run `theremin config set midi_in.device NAME`."
            )
        for fault in now.faults:
            if fault.part == Subsystem.MIDI_IN:
                raise ThereminError(fault.message)
        if not asked and now.midi_in != "starting" and now.uptime_s - first.uptime_s > SETTLE_S:
            say("Press the pedal, and let it go.", err=True)
            asked = True
        if (pedal := now.pedal) and pedal.time_s != (first.pedal and first.pedal.time_s):
            pressed_s = min(pressed_s, now.uptime_s)
            if not until_released or pedal.held_s is not None:
                return pedal
            if now.uptime_s - pressed_s > RELEASE_S:
                raise ThereminError(
                    f"{pedal.switch} sent nothing on being let go, so a hold cannot be told from "
                    "a press. Set the pedal to send a momentary note or controller."
                )
        elif now.uptime_s - first.uptime_s > PATIENCE_S:
            break
    raise ThereminError(
        f"Nothing was pressed in {PATIENCE_S:.0f} s. Check the cable and midi_in.channel."
    )
