"""Writes what was measured in each frame as a row of CSV."""

import contextlib
import csv
from collections.abc import Callable, Iterator
from pathlib import Path

from appliance.instrument.readout import readout
from appliance.media.output_kinds import TRACE_COLUMNS
from appliance.pipeline.offline import Moment, Setup
from appliance.settings.schema import Settings


@contextlib.contextmanager
def trace_writer(path: Path) -> Iterator[Callable[[Moment, Setup], None]]:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(TRACE_COLUMNS)
        yield lambda moment, setup: table.writerow(_row(moment, setup.settings))


def _row(moment: Moment, settings: Settings) -> tuple[object, ...]:
    frame, hands, motion = moment
    pitch_hz, volume, message, *_ = readout(motion, settings)
    return (
        f"{frame.time_s:.6f}",
        hands.count,
        "" if pitch_hz is None else f"{pitch_hz:.3f}",
        f"{volume:.4f}",
        "" if hands.pitch is None else f"{hands.pitch.edge_share:.5f}",
        "" if hands.volume is None else f"{hands.volume.size:.5f}",
        message,
    )
