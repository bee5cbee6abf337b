"""Keeps the service's status in the share. Starting a command for each look would be too slow."""

import time
from pathlib import Path

from msgspec import json

from appliance.errors import ThereminError
from appliance.service.control.client import connected

STATUS = Path("/mnt/share/out/status.json")


def publish(status: object) -> None:
    draft = STATUS.with_suffix(".new")
    draft.write_bytes(json.encode(status))
    draft.replace(STATUS)
    time.sleep(0.4)


while True:
    try:
        with connected() as client:
            while True:
                publish(client.status())
    except ThereminError:
        publish(None)
