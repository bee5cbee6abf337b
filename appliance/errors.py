"""The errors that a user can fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class ThereminError(Exception):
    """Its text gives the cause and a hint in a line or two, and is shown with no traceback."""


class SettingError(ValueError):
    """A section's own check has failed. `keys` are the `section.key` names that it is about."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys


@contextmanager
def os_errors(failure: str, hint: str) -> Iterator[None]:
    """Raises an OSError from the block as "failure: its cause. hint"."""
    try:
        yield
    except OSError as error:
        raise ThereminError(f"{failure}: {error.strerror}. {hint}") from error
