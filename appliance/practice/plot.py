"""Draws a take's pitch against time on the scale's lines, in rows like a score's."""

import math
from itertools import pairwise

import cv2
import numpy as np

from appliance.instrument.tuning import Scale
from appliance.practice.held_notes import sounding
from appliance.practice.pitch_track import STEP_S
from appliance.practice.report import TakeReport, scale_note_name
from appliance.settings.schema.music import Tuning
from appliance.vision.frame import Picture

WIDTH_PX, LEFT_PX, MARGIN_PX, ROW_PX = 1500, 70, 30, 520
ROW_S, MAX_ROWS = 15, 20  # a longer take is squeezed
IN_TUNE_CENTS, NEAR_CENTS = 10, 25
INK, LINE, FAINT = (60, 40, 30), (200, 200, 200), (235, 235, 235)
GREEN, AMBER, RED = (60, 150, 30), (0, 140, 230), (50, 50, 210)
FINE = 4  # OpenCV takes coordinates with this many bits of fraction


def draw_report(report: TakeReport, tuning: Tuning) -> Picture:
    """The report must hold a note."""
    length_s = len(report.track.cents) * STEP_S
    rows = min(math.ceil(length_s / ROW_S), MAX_ROWS)
    pitches = [note.note_cents + note.error_cents for note in report.notes]
    span_cents = min(pitches) - 150, max(pitches) + 150
    cents = np.where(sounding(report.track), report.track.cents, np.nan)
    bounds_s = np.linspace(0, length_s, rows + 1).tolist()
    return np.vstack([_row(report, cents, tuning, s, span_cents) for s in pairwise(bounds_s)])


def _row(
    report: TakeReport,
    cents: np.ndarray,
    tuning: Tuning,
    span_s: tuple[float, float],
    span_cents: tuple[float, float],
) -> Picture:
    picture = np.full((ROW_PX, LEFT_PX + WIDTH_PX + MARGIN_PX, 3), 255, np.uint8)
    (from_s, to_s), right_px, foot_px = span_s, LEFT_PX + WIDTH_PX, ROW_PX - MARGIN_PX

    def x_px(time_s: float | np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(time_s, span_s, (LEFT_PX, right_px)))

    def y_px(pitch_cents: float | np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(pitch_cents, span_cents, (foot_px, MARGIN_PX / 2)))

    def line(xs: object, ys: object, colour: tuple[int, int, int], width_px: int = 1) -> None:
        points = np.rint(np.c_[xs, ys] * 2**FINE).astype(np.int32)
        cv2.polylines(picture, [points], False, colour, width_px, cv2.LINE_AA, FINE)

    def label(text: str, x: float, y: float, colour: tuple[int, int, int] = INK) -> None:
        at = round(x), round(y)
        cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.42, colour, 1, cv2.LINE_AA)

    tick_s = math.ceil((to_s - from_s) / ROW_S - 1e-6)
    for time_s in range(math.ceil(from_s / tick_s) * tick_s, int(to_s) + 1, tick_s):
        line([x_px(time_s)] * 2, (MARGIN_PX / 2, foot_px), FAINT)
        label(f"{time_s // 60}:{time_s % 60:02d}", float(x_px(time_s)) - 14, foot_px + 18)
    scale, labelled_px = Scale(tuning), math.inf
    for number in range(scale.nearest(span_cents[0]), scale.nearest(span_cents[1]) + 1):
        if span_cents[0] <= (pitch_cents := scale.note_cents(number)) <= span_cents[1]:
            line((LEFT_PX, right_px), [y := round(float(y_px(pitch_cents)))] * 2, LINE)
            if labelled_px - y >= 13:
                label(scale_note_name(pitch_cents, tuning), 8, (labelled_px := y) + 4)
    for note in report.notes:
        if note.start_s < to_s and note.start_s + note.length_s > from_s:
            off = abs(note.error_cents)
            colour = GREEN if off <= IN_TUNE_CENTS else AMBER if off <= NEAR_CENTS else RED
            ends_px = x_px(np.array((note.start_s, note.start_s + note.length_s)))
            centre = note.note_cents + note.error_cents
            line(ends_px, [y_px(centre)] * 2, colour, 3)
            if ends_px[1] - ends_px[0] > 12:
                above_px = float(y_px(centre + (note.vibrato_cents or 0))) - 7
                label(f"{round(note.error_cents):+d}", ends_px[0], above_px, colour)
    steps = np.arange(round(from_s / STEP_S), min(round(to_s / STEP_S) + 1, len(cents)))
    shown = steps[(cents[steps] > span_cents[0]) & (cents[steps] < span_cents[1])]
    for run in np.split(shown, np.flatnonzero(np.diff(shown) > 1) + 1):
        line(x_px(run * STEP_S), y_px(cents[run]), INK)
    return picture
