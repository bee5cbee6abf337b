"""Runs every check in order, and removes user and host names from the findings."""

import getpass
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from appliance.clients.doctor import findings, host, running_service
from appliance.clients.doctor.findings import Finding, note, ok, problem
from appliance.clients.doctor.probes import probe
from appliance.devices.coral.bus import find_coral
from appliance.errors import ThereminError
from appliance.service.control.client import NotRunning, connected
from appliance.service.control.protocol import Subsystem
from appliance.service.supervisor.instance_lock import instance_lock
from appliance.settings.editing.lost_settings import refusal_for
from appliance.settings.file.keys import KEYS
from appliance.settings.file.presets import PLAIN
from appliance.settings.file.source import Source
from appliance.settings.file.values import as_toml
from appliance.settings.schema import Settings
from appliance.storage.paths import BOX, app_paths


def examine(source: Source) -> Iterator[Finding]:
    try:
        settings = source.settings()
        mistake = refusal_for(source, source.read())
    except ThereminError as error:
        settings, mistake = Source(None, source.assignments).parse("").presets[PLAIN], str(error)
    for finding in _findings(source, settings, mistake):
        yield finding._replace(message=_anonymous(finding.message, settings))


def _findings(source: Source, settings: Settings, mistake: str | None) -> Iterator[Finding]:
    service_runs = False
    try:
        with connected() as client:
            watched = running_service.watch(client)
    except NotRunning as error:
        if app_paths() == BOX:
            yield problem("service", f"{error} `journalctl -u theremin` says why it stopped.")
        else:
            yield ok("service", "not running, so the devices are opened here")
        yield from _idle_devices(settings)
    except ThereminError as error:
        yield problem("service", f"{error} The devices were not checked.")
    else:
        service_runs = watched.last.as_service and app_paths() == BOX
        starter = "the service" if watched.last.as_service else "`theremin play`"
        yield ok("service", f"{starter} is running, in the state {watched.last.state}")
        yield from running_service.devices(watched, settings)
        mistake = watched.fault(Subsystem.SETTINGS) or mistake
    yield from probe("runtime", settings)
    yield problem("settings", mistake) if mistake else ok("settings", _changes(source, settings))
    yield host.permissions()
    yield from host.stored_state()
    yield host.disk()
    yield host.memory()
    yield host.governor(service_runs)
    yield host.board()


def _idle_devices(settings: Settings) -> Iterator[Finding]:
    with ExitStack() as stack:
        try:
            stack.enter_context(instance_lock(app_paths()))
        except ThereminError as error:
            yield note("devices", f"Not checked. {error}")
            return
        camera, *picture = probe("camera", settings)
        yield from (camera, *(picture or findings.no_picture()))
        yield from probe("sound", settings)
        yield from probe("buttons", settings)
        yield from probe("Coral", settings) if find_coral() else [findings.coral("", settings)]


def _changes(source: Source, settings: Settings) -> str:
    """Lists the changed settings. Text values may be private, so only their keys are given."""
    changed = [
        key.name if key.kinds & {str, dict} and not key.is_note else f"{key.name}={as_toml(value)}"
        for key in KEYS.values()
        if (value := key.of(settings)) != key.default
    ]
    file = f"{source.path} is valid" if source.path.exists() else "no file"
    return f"{file}; changed: {', '.join(changed) or 'nothing'}"


def _anonymous(message: str, settings: Settings) -> str:
    if len(home := str(Path.home())) > 1:
        message = re.sub(rf"(?<![\w/]){re.escape(home)}\b", "~", message)
    with suppress(KeyError, OSError):  # an account without a name
        message = re.sub(rf"(?<=/){re.escape(getpass.getuser())}(?=/)", "USER", message)
    message = re.sub(r"/home/[^/\s]+", "~", message)  # under sudo, it is another user's
    if osc_host := settings.osc.address.rpartition(":")[0].strip("[] "):
        message = re.sub(rf"(?<![\w.]){re.escape(osc_host)}(?!\w)", "HOST", message)
    return message
