"""How a setting is described."""

from msgspec import Meta


def about(text: str, unit: str = "", low: float | None = None, high: float | None = None) -> Meta:
    """Give every number both bounds: they also keep out NaN and infinity."""
    return Meta(description=text, ge=low, le=high, extra={"unit": unit})


def about_field(text: str, unit: str = "", low: float | None = None) -> Meta:
    """For a setting that a calibration overrides."""
    text += " A calibration wins over it."
    high = None if low is None else 1  # sizes and positions are shares of the picture
    return Meta(description=text, ge=low, le=high, extra={"unit": unit, "calibrated": True})


def about_note(text: str) -> Meta:
    """For a `str | float`: a note's name, or hertz. `appliance.notes` reads both."""
    return Meta(description=text, extra={"unit": "", "note": True})
