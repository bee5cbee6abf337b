"""Whether the page is served, and at which names. This loads no web library."""

import socket
import subprocess
from contextlib import suppress

from appliance.errors import ThereminError
from appliance.settings.editing.backups import SettingsHistory
from appliance.settings.editing.lost_settings import refusal_for
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import Source
from appliance.settings.schema.remote import Remote

LOOPBACK = "127.0.0.1"


def wanted(source: Source) -> Remote:
    """While the file has a mistake, the settings that played last hold, as for the instrument."""
    with suppress(ThereminError):
        if not refusal_for(source, text := source.read()):
            return source.parse(text or "").presets[PLAIN].remote
    with suppress(ThereminError):
        return source.parse(SettingsHistory(source.path).last() or "").presets[PLAIN].remote
    return Remote()


def local_name() -> str:
    return f"{socket.gethostname().lower().partition('.')[0]}.local"


def box_addresses() -> list[str]:
    """The numbers come first, since not every phone finds a name that ends in .local."""
    listed = subprocess.run(["hostname", "--all-ip-addresses"], capture_output=True, text=True)
    return [*(each for each in listed.stdout.split() if ":" not in each), local_name()]
