"""`amixer` for one card, printing as alsa-utils 1.2 does. Its controls are in a JSON file.

Run as a script, it is that program. The class sets it up, with the kernel's files for the card.
"""

import json
import os
import shlex
import sys
from pathlib import Path

LOWEST_DB = -60


class FakeMixerCard:
    """Card 1. A control is a level in dB, or None without a scale, and whether it is on."""

    def __init__(self, folder):
        self.folder, self._state, self._power_ons = folder, folder / "mixer.json", 0
        (folder / "card1").mkdir()
        (folder / "card1/id").write_text("Device\n")
        (folder / "controlC1").touch()
        program = folder / "amixer"
        program.write_text(f'#!/bin/sh\nexec {sys.executable} -SI {__file__} {self._state} "$@"\n')
        program.chmod(0o755)

    def power_on(self, **controls):
        self._power_ons += 1
        (self.folder / "boot_id").write_text(f"boot {self._power_ons}\n")
        self.turn(**controls)

    def turn(self, **controls):
        _save(self._state, controls)

    @property
    def controls(self):
        return {name: tuple(each) for name, each in json.loads(self._state.read_text()).items()}


def _save(state, controls):
    (draft := state.with_suffix(f".{os.getpid()}")).write_text(json.dumps(controls))
    draft.replace(state)


def _listing(name, level_db, on):
    percent = 50 if level_db is None else round(100 * (1 - level_db / LOWEST_DB))
    scale = "" if level_db is None else f" [{level_db:.2f}dB]"
    channel = f"Playback {percent} [{percent}%]{scale} [{'on' if on else 'off'}]"
    return (
        f"Simple mixer control '{name}',0\n  Capabilities: pvolume pswitch\n"
        "  Playback channels: Front Left - Front Right\n  Limits: Playback 0 - 100\n"
        f"  Mono:\n  Front Left: {channel}\n  Front Right: {channel}"
    )


def _main(state, *arguments):
    if arguments[:2] != ("-D", "hw:1"):
        sys.exit("amixer: Mixer attach error: No such device")
    controls = json.loads(Path(state).read_text())
    if arguments[2] == "scontents":
        for name, control in controls.items():
            print(_listing(name, *control))
        return
    for _, name, _, value in map(shlex.split, sys.stdin):
        if value == "unmute":
            controls[name][1] = True
        else:
            controls[name][0] = round(float(value.removesuffix("dB")))
    _save(Path(state), controls)


if __name__ == "__main__":
    _main(*sys.argv[1:])
