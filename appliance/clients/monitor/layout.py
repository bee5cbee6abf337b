"""Where everything goes on the monitor's screen."""

import textwrap
from collections.abc import Iterator

from appliance.clients.monitor.picture import FIELD_COLOUR, ROLE_COLOURS, PaintedView
from appliance.clients.monitor.screen import DEFAULT, Canvas
from appliance.service.control.protocol import Status
from appliance.vision.hands import Role

SIDE_COLUMNS, MESSAGE_ROWS = 24, 2
BAR_CELLS = 21  # the needle's cells are 5 cents wide, with one in the middle
IN_TUNE_CENTS = 7.5
BLACK, WHITE, DIM, GREEN, AMBER, RED = 16, 231, 244, 34, 214, 160
STATE_COLOURS = {"playing": 28, "muted": 130, "calibrating": 25, "fault": 124}
_EIGHTHS = " \u258f\u258e\u258d\u258c\u258b\u258a\u2589"


def picture_room_px(columns: int, rows: int) -> tuple[int, int]:
    return columns - SIDE_COLUMNS, 2 * (rows - 1 - MESSAGE_ROWS)


def page(columns: int, rows: int, status: Status | str, drawn: PaintedView | None) -> Canvas:
    """Draws the whole screen. A string as `status` says why there is no status."""
    canvas = Canvas(columns, rows)
    if isinstance(status, str):
        _title(canvas, "waiting", "")
        _paragraph(canvas, 2, rows, status, DEFAULT)
        return canvas
    shift = f", octave {status.octave_shift:+d}" if status.octave_shift else ""
    extras = ["muted"] * (status.muted and status.state != "muted")
    extras += ["recording"] * bool(status.recording)
    _title(canvas, status.state, "   ".join([f"preset {status.preset}{shift}", *extras]))
    left = max(0, columns - SIDE_COLUMNS)
    if drawn:
        canvas.paint(0, 1, drawn.pixels)
        height_px, left = drawn.pixels.shape
        for name, x_px, y_px in drawn.labels:
            column = min(max(x_px - len(name) // 2, 0), left - len(name))
            canvas.write(column, 1 + min(y_px, height_px - 1) // 2, name, BLACK, FIELD_COLOUR)
    elif left > 12:
        canvas.write(left // 2 - 5, rows // 2, "no picture", DIM)
    for row, pieces in zip(range(1, rows - MESSAGE_ROWS), _side(status), strict=False):
        column = left + 2
        for text, colour in pieces:
            canvas.write(column, row, text, colour)
            column += len(text)
    _paragraph(canvas, rows - MESSAGE_ROWS, MESSAGE_ROWS, *_message(status))
    return canvas


def _title(canvas: Canvas, state: str, rest: str) -> None:
    message = f" Theremin.AI   {state:<11} {rest}".ljust(canvas.columns - 9) + " q quits "
    canvas.write(0, 0, message, WHITE, STATE_COLOURS.get(state, 238))


def _side(status: Status) -> Iterator[list[tuple[str, int]]]:
    heard, figures = status.heard, status.figures
    message = [*textwrap.wrap(heard.message, BAR_CELLS), "", ""]
    hertz = f"{heard.pitch_hz:.1f} Hz" if heard.pitch_hz and not message[1] else ""
    yield []
    yield [(message[0], ROLE_COLOURS[Role.PITCH] if heard.volume else AMBER)]
    yield [(message[1], AMBER), (hertz, DEFAULT)]
    yield _needle(heard.off_cents)
    yield [("-50       0       +50", DIM)]
    if heard.hand_note:
        yield _needle(heard.hand_off_cents)
        yield [("Hand ", DIM), (f"{heard.hand_note:>16}", DEFAULT)]
    else:
        yield []
    yield [(f"Volume {heard.volume:14.0%}", DEFAULT)]
    yield _bar(heard.volume)
    yield []
    yield [
        piece
        for role, name in ((Role.PITCH, "pitch "), (Role.VOLUME, "volume "), (Role.NONE, "idle"))
        for piece in (("\u25a0", ROLE_COLOURS[role]), (name, DIM))
    ]
    for label, value, unit in (
        ("Hands", heard.hands, ""),
        ("Frames", f"{figures.fps:.0f}", "/s"),
        ("Dropped", f"{figures.dropped_per_s:.0f}", "/s"),
        ("Delay", f"{figures.delay_ms:.0f}", "ms"),
        ("Tracking", f"{figures.track_ms:.1f}", "ms"),
        ("Rendering", f"{figures.render_ms:.2f}", "ms"),
        ("Network", f"{figures.network_ms:.1f}", "ms"),
        (
            f"  on {status.network.partition(':')[0].partition(',')[0]}",
            round(figures.network_hz),
            "/s",
        ),
        ("Underruns", figures.underruns, ""),
    ):
        yield [(f"{label:<11}", DIM), (f"{value:>7} ", DEFAULT), (unit, DIM)]


def _needle(off_cents: float | None) -> list[tuple[str, int]]:
    middle = BAR_CELLS // 2
    scale = "\u2500" * middle + "\u253c" + "\u2500" * middle
    if off_cents is None:
        return [(scale, DIM)]
    at = middle + round(middle * min(max(off_cents / 50, -1), 1))
    colour = GREEN if abs(off_cents) <= IN_TUNE_CENTS else AMBER
    return [(scale[:at], DIM), ("\u2588", colour), (scale[at + 1 :], DIM)]


def _bar(volume: float) -> list[tuple[str, int]]:
    whole, eighths = divmod(round(8 * BAR_CELLS * min(max(volume, 0), 1)), 8)
    filled = ("\u2588" * whole + _EIGHTHS[eighths]).rstrip()
    return [(filled, ROLE_COLOURS[Role.VOLUME]), ("\u00b7" * (BAR_CELLS - len(filled)), DIM)]


def _message(status: Status) -> tuple[str, int]:
    if status.state == "calibrating" and status.progress:
        return status.progress.message, AMBER
    if status.faults:
        count = f"1 of {len(status.faults)} faults, " if status.faults[1:] else ""
        return f"{count}{status.faults[0].part.value}: {status.faults[0].message}", RED
    if activities := status.practice.activities():
        return "   ".join(activities), DEFAULT
    if status.progress:
        return f"Last calibration: {status.progress.message}", DIM
    return f"Calibration: {status.calibration}", DIM


def _paragraph(canvas: Canvas, row: int, rows: int, message: str, colour: int) -> None:
    width = max(canvas.columns, 40)
    lines = textwrap.wrap(message, width, max_lines=rows, placeholder=" ... see `theremin status`")
    for number, line in enumerate(lines):
        canvas.write(0, row + number, line, colour)
