"""A grid of coloured characters, and the few bytes that turn one such grid into the next."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

DEFAULT = -1  # the terminal's default colour; other colours are numbers in its palette of 256
UPPER, LOWER = "\N{UPPER HALF BLOCK}", "\N{LOWER HALF BLOCK}"
Colours = NDArray[np.int16]


class Canvas:
    """One screenful of characters and colours."""

    def __init__(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        # Each cell is a character's code, its colour and its background.
        self.cells = np.empty((rows, columns, 3), np.int32)
        self.cells[:] = ord(" "), DEFAULT, DEFAULT

    def write(
        self, column: int, row: int, text: str, colour: int = DEFAULT, background: int = DEFAULT
    ) -> None:
        """Writes text on one row, and cuts off what does not fit."""
        if 0 <= row < self.rows and column >= 0:
            for at, character in zip(range(column, self.columns), text, strict=False):
                foreground = DEFAULT if character == " " else colour
                self.cells[row, at] = ord(_narrow(character)), foreground, background

    def paint(self, column: int, row: int, pixels: Colours) -> None:
        """Paints a picture, in which each cell shows two pixels, one above the other."""
        upper, lower = pixels[0::2], pixels[1::2]
        area = self.cells[row : row + len(upper), column : column + pixels.shape[1]]
        area[..., 0], area[..., 1], area[..., 2] = ord(UPPER), upper, lower


class Screen:
    """Remembers what the terminal shows, so that only the changes are sent."""

    def __init__(self) -> None:
        self._shown = Canvas(0, 0)
        self._pen: tuple[int, int] = DEFAULT, DEFAULT
        self._cursor = -1, -1
        self._first_row = 0

    def changes(self, wanted: Canvas, max_bytes: int) -> bytes:
        """Escape codes that draw `wanted`: text first, then the picture from where it left off."""
        out = bytearray()
        if wanted.cells.shape != self._shown.cells.shape:
            out += b"\x1b[m\x1b[2J"
            self._shown = Canvas(wanted.columns, wanted.rows)
            self._pen, self._cursor, self._first_row = (DEFAULT, DEFAULT), (-1, -1), 0
        rows, columns = np.nonzero((wanted.cells != self._shown.cells).any(axis=2))
        in_picture = wanted.cells[rows, columns, 0] == ord(UPPER)
        order = np.lexsort((columns, (rows - self._first_row) % max(wanted.rows, 1), in_picture))
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            if len(out) >= max_bytes:
                self._first_row = row
                break
            cell = self._shown.cells[row, column] = wanted.cells[row, column]
            out += (self._move(row, column) + self._draw(*cell.tolist())).encode()
        return bytes(out)

    def _move(self, row: int, column: int) -> str:
        (at_row, at_column), self._cursor = self._cursor, (row, column + 1)
        if at_row != row or at_column > column:
            return f"\x1b[{row + 1};{column + 1}H"
        return f"\x1b[{column - at_column}C" if column > at_column else ""

    def _draw(self, code: int, colour: int, background: int) -> str:
        ways = [(chr(code), colour, background)]
        if code == ord(UPPER):
            ways.append((LOWER, background, colour))
        if code == ord(" ") or (code == ord(UPPER) and colour == background):
            ways = [(" ", self._pen[0], background)]
        character, *pen = min(ways, key=lambda way: len(self._colour_escape(*way[1:])))
        escape, self._pen = self._colour_escape(*pen), (pen[0], pen[1])
        return escape + character

    def _colour_escape(self, colour: int, background: int) -> str:
        codes = [
            f"{layer}9" if new == DEFAULT else f"{layer}8;5;{new}"
            for layer, new, old in zip((3, 4), (colour, background), self._pen, strict=True)
            if new != old
        ]
        return f"\x1b[{';'.join(codes)}m" if codes else ""


def _narrow(character: str) -> str:
    """Replaces a character that is not exactly one cell wide, which would shift the line."""
    wide = unicodedata.east_asian_width(character) in "WF"
    odd = wide or not character.isprintable() or unicodedata.category(character).startswith("M")
    return "?" if odd else character
