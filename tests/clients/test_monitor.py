"""`theremin monitor`, as a terminal at the far end sees it."""

import os
import re
import termios
from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.calibration.geometry import CalibrationStep, Progress
from appliance.clients.monitor.layout import page, picture_room_px
from appliance.clients.monitor.picture import FIELD_COLOUR, ROLE_COLOURS, Painter
from appliance.clients.monitor.screen import DEFAULT, LOWER, UPPER, Canvas, Screen
from appliance.clients.monitor.terminal import LEAVE, WHERE_IS_THE_CURSOR
from appliance.service.control.protocol import Fault, Heard, Subsystem
from appliance.service.control.views import unpack
from appliance.vision.hands import Hands, Role
from tests.fakes.control_socket import PLAYING, scripted, status, view
from tests.support.processes import until
from tools.bench.monitor import monitor_in_terminal

# In the camera's frame, where the pitch hand is on the left.
SQUARES = [np.float32([[x, 160], [x + 96, 160], [x + 96, 320], [x, 320]]) for x in (128, 448)]
HANDS = Hands(0, 2, outlines_px=tuple(SQUARES), roles=(Role.PITCH, Role.VOLUME))


def shown(sent):
    """The cells of a terminal that was sent this, each as its character and two colours."""
    cells, row, column, pen = {}, 0, 0, {"3": DEFAULT, "4": DEFAULT}
    codes = re.findall(r"\x1b\[([?\d;]*)([A-Za-z])|(.)", sent.decode(errors="ignore"))
    for numbers, verb, character in codes:
        if character:
            cells[row, column], column = (character, pen["3"], pen["4"]), column + 1
        elif verb == "H":
            row, column = (int(number) - 1 for number in numbers.split(";"))
        elif verb == "C":
            column += int(numbers)
        elif verb == "J":
            cells.clear()
        elif verb == "m":
            for layer, colour in re.findall(r"([34])(?:9|8;5;(\d+))", numbers or "39;49"):
                pen[layer] = int(colour or DEFAULT)
    return cells


def look(character, colour, background):
    """Different cells can look the same."""
    if character == " " or (character in (UPPER, LOWER) and colour == background):
        return background
    return (UPPER, background, colour) if character == LOWER else (character, colour, background)


def text_of(canvas):
    return "\n".join("".join(map(chr, row)) for row in canvas.cells[..., 0].tolist())


def drawn_in(columns, rows, painter=None, bgr=None):
    return (painter or Painter()).draw(unpack(view(0, bgr, HANDS)), *picture_room_px(columns, rows))


@given(st.integers(0, 2**32), st.integers(20, 500))
def test_small_updates_add_up_to_the_wanted_screen(seed, room_bytes):
    rng, screen, sent = np.random.default_rng(seed), Screen(), b""
    for columns in (9, 9, 12, 12):
        canvas = Canvas(columns, 6)
        canvas.paint(1, 1, rng.integers(232, 235, (8, 6)))
        canvas.write(*rng.integers(0, 6, 2), "a b\u4e2d\x1b[2J", *rng.integers(-1, 2, 2))
        sent += (update := screen.changes(canvas, room_bytes))
        assert len(update) < room_bytes + 40
    while update := screen.changes(canvas, room_bytes):
        sent += update
    cells = shown(sent)
    for row, column in np.ndindex(6, 12):
        code, *colours = canvas.cells[row, column].tolist()
        assert look(*cells.get((row, column), (" ", DEFAULT, DEFAULT))) == look(chr(code), *colours)


def test_the_hands_and_the_field_lie_where_the_player_sees_them():
    pixels, labels = drawn_in(80, 24)
    assert pixels.shape == (42, 56)
    for role, share in ((Role.PITCH, 0.725), (Role.VOLUME, 0.225)):
        assert np.nonzero(pixels == ROLE_COLOURS[role])[1].mean() == pytest.approx(
            56 * share, abs=1
        )
    assert np.flatnonzero(pixels[0] == FIELD_COLOUR).tolist() == [30, 53]
    assert [name for name, *_ in labels] == ["A3", "A5"]


def test_sensor_noise_costs_no_bytes():
    rng, painter, screen, costs = np.random.default_rng(0), Painter(), Screen(), []
    room = np.linspace(20, 230, 640)[None, :, None]
    for _ in range(4):
        bgr = (room + rng.normal(0, 4, (480, 640, 3))).astype(np.uint8)
        costs.append(
            len(screen.changes(page(80, 24, PLAYING, drawn_in(80, 24, painter, bgr)), 1e6))
        )
    assert costs[0] > 2000
    assert costs[1:] == [0, 0, 0]


def test_the_needle_moves_with_the_cents():
    def needle(off_cents):
        text = text_of(page(80, 24, status(heard=Heard(2, 440, 0, "A4", off_cents)), None))
        return text.splitlines()[4].index("\u2588")

    assert [needle(cents) - needle(0) for cents in (-50, -5, 25, 50)] == [-10, -1, 5, 10]


@pytest.mark.parametrize("size", [(1, 1), (30, 8), (33, 24), (80, 24), (200, 10), (250, 70)])
def test_any_size_is_drawn(size):
    drawn = drawn_in(*size) if min(picture_room_px(*size)) >= 8 else None
    text = text_of(page(*size, PLAYING, drawn))
    assert "A4 +8" in text or size == (1, 1)


def test_prompts_and_faults_are_shown():
    prompt = Progress(CalibrationStep.HANDS_AWAY, "Take your hands away.")
    calibrating = status(state="calibrating", progress=prompt)
    assert prompt.message in text_of(page(80, 24, calibrating, None))
    faults = (Fault(Subsystem.LIGHT, "Add a lamp.\nOr two.", 0),)
    assert "light: Add a lamp. Or two." in text_of(page(80, 24, status(faults=faults), None))


def until_shown(terminal, message):
    def holds():
        terminal.receive(0.05)
        assert terminal.process.poll() is None
        cells = shown(terminal.received)
        return message in "".join(cells.get(at, " ")[0] for at in np.ndindex(40, 120))

    until(holds, 0)


@pytest.mark.parametrize("key", [b"q", b"\x03"])
def test_quitting_gives_the_terminal_back(key):
    with scripted(PLAYING, view(0, hands=HANDS)), monitor_in_terminal() as terminal:
        until_shown(terminal, "A5")
        os.write(terminal.descriptor, key)
        until(lambda: not terminal.receive(0.05) and terminal.process.poll() is not None, 0)
        assert terminal.process.returncode == 0
        assert terminal.received.endswith(LEAVE)
        assert termios.tcgetattr(terminal.descriptor)[3] & termios.ECHO


def test_it_waits_for_the_link_and_outlasts_a_restart_and_a_resize():
    with ExitStack() as service:
        service.enter_context(scripted(PLAYING, view(0, hands=HANDS)))
        with monitor_in_terminal() as terminal:
            while WHERE_IS_THE_CURSOR not in terminal.received:
                terminal.received += os.read(terminal.descriptor, 100_000)
            service.close()
            with scripted(status(preset="bass")) as connections:
                until(lambda: connections)  # so it has had news to draw since it lost the service
            assert terminal.receive(0) == 0
            os.write(terminal.descriptor, b"\x1b[1;1R")
            terminal.answered += 1
            until_shown(terminal, "Start `theremin play`")
            termios.tcsetwinsize(terminal.descriptor, (40, 120))
            service.enter_context(scripted(status(preset="cello"), view(0, hands=HANDS)))
            until_shown(terminal, "preset cello".ljust(85) + "q quits")


def test_it_needs_a_terminal(refusal):
    with scripted(PLAYING):
        assert "ssh -t" in refusal("monitor")


def test_the_tuner_has_a_second_needle_for_the_hands_own_pitch():
    heard = Heard(2, 440, 1, "A4 +0", 0, "A4 +31", 31)
    rows = [row[58:] for row in text_of(page(80, 24, status(heard=heard), None)).splitlines()]
    assert [rows[at].index("\u2588") for at in (4, 6)] == [10, 16]
    assert rows[7].split() == ["Hand", "A4", "+31"]
    assert any(row.startswith("Underruns") for row in rows)
