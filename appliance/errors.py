"""The root of every error that a user can cure."""


class ThereminError(Exception):
    """Its text names the cause and the cure in a line or two, and is shown with no traceback."""


class SettingError(ValueError):
    """A section's own check has failed. `keys` are the `section.key` names that it is about."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys
