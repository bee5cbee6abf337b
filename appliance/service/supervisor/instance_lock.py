"""Only one instrument plays at a time, since two cannot share a camera and a control socket."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from appliance.errors import ThereminError
from appliance.service.control.client import NotRunning, connected
from appliance.storage.paths import BOX, AppPaths


@contextmanager
def instance_lock(places: AppPaths) -> Iterator[None]:
    """The lock is on the folder, so that the service's group can take it too."""
    with ExitStack() as stack:
        try:
            places.runtime_folder.mkdir(0o750, parents=True, exist_ok=True)
            folder = os.open(places.runtime_folder, os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _held(places) from None
        except OSError:  # the devices themselves will say if they are busy
            with suppress(NotRunning), connected():
                raise _held(places) from None
        yield


def _held(places: AppPaths) -> ThereminError:
    by_service = places == BOX
    with suppress(ThereminError), connected() as client:
        by_service = client.status().as_service
    if by_service:
        return ThereminError(
            "The service holds the camera and the sound card. "
            "Stop it with `sudo systemctl stop theremin`, or watch it with `theremin monitor`."
        )
    return ThereminError(
        "Another `theremin play` or `theremin bench` holds the camera and the sound card. "
        "Stop it with Ctrl-C in its terminal."
    )
