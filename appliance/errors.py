"""The root of every error that a user can cure."""


class ThereminError(Exception):
    """Its text names the cause and the cure in a line or two, and is shown with no traceback."""
