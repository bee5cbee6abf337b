"""The errors that a user can fix."""


class ThereminError(Exception):
    """Its text gives the cause and a hint in a line or two, and is shown with no traceback."""


class SettingError(ValueError):
    """A section's own check has failed. `keys` are the `section.key` names that it is about."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys
