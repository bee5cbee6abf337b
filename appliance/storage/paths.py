"""Where settings, stored state and the control socket live: on the box, or for one user."""

from pathlib import Path
from typing import NamedTuple

import platformdirs

NAME = "theremin"


class AppPaths(NamedTuple):
    """The three folders of an installation, and the files in them."""

    config_folder: Path  # the owner writes here, and the service only reads
    state_folder: Path  # only the service writes here
    runtime_folder: Path  # on the box, a reboot empties it

    @property
    def config(self) -> Path:
        return self.config_folder / "config.toml"

    @property
    def gestures(self) -> Path:
        return self.config_folder / "gestures.json"

    @property
    def phones(self) -> Path:
        return self.config_folder / "phones.json"

    @property
    def calibration(self) -> Path:
        return self.state_folder / "calibration.json"

    @property
    def played(self) -> Path:
        return self.state_folder / "played"

    @property
    def takes(self) -> Path:
        return self.state_folder / "takes"

    @property
    def shutdown_request(self) -> Path:
        return self.runtime_folder / "shutdown"

    @property
    def socket(self) -> Path:
        return self.runtime_folder / "control.sock"


BOX = AppPaths(Path("/etc", NAME), Path("/var/lib", NAME), Path("/run", NAME))
# Settings outlive an uninstall, so the unit is what marks a box.
UNIT = Path("/etc/systemd/system/theremin.service")


def app_paths() -> AppPaths:
    if UNIT.exists():
        return BOX
    state = platformdirs.user_state_path(NAME)
    # Not the user's runtime folder: it differs between kinds of login, and the commands must agree.
    # Nor the state's own, which may be the settings' too: each of those is locked for its purpose.
    return AppPaths(platformdirs.user_config_path(NAME), state, state / "run")
