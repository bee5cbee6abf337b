"""The named scales, in semitones above the key. The settings import this, so it stays light."""

import math


def _just(*ratios: float) -> tuple[float, ...]:
    return tuple(12 * math.log2(ratio) for ratio in ratios)


SCALES: dict[str, tuple[float, ...]] = {
    "chromatic": tuple(range(12)),
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "harmonic-minor": (0, 2, 3, 5, 7, 8, 11),
    "melodic-minor": (0, 2, 3, 5, 7, 9, 11),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "locrian": (0, 1, 3, 5, 6, 8, 10),
    "major-pentatonic": (0, 2, 4, 7, 9),
    "minor-pentatonic": (0, 3, 5, 7, 10),
    "major-blues": (0, 2, 3, 4, 7, 9),
    "minor-blues": (0, 3, 5, 6, 7, 10),
    "whole-tone": (0, 2, 4, 6, 8, 10),
    "diminished": (0, 2, 3, 5, 6, 8, 9, 11),
    "augmented": (0, 3, 4, 7, 8, 11),
    "phrygian-dominant": (0, 1, 4, 5, 7, 8, 10),
    "double-harmonic": (0, 1, 4, 5, 7, 8, 11),
    "hungarian-minor": (0, 2, 3, 6, 7, 8, 11),
    "hirajoshi": (0, 2, 3, 7, 8),
    "insen": (0, 1, 5, 7, 10),
    "ryukyu": (0, 4, 5, 7, 11),
    "rast": (0, 2, 3.5, 5, 7, 9, 10.5),
    "bayati": (0, 1.5, 3, 5, 7, 8, 10),
    "quarter-tone": tuple(step / 2 for step in range(24)),
    "just-major": _just(1, 9 / 8, 5 / 4, 4 / 3, 3 / 2, 5 / 3, 15 / 8),
    "overtones": _just(*(harmonic / 8 for harmonic in range(8, 16))),
    "fifths": (0, 7),
}


def named_scale(name: str) -> tuple[float, ...] | None:
    """In any letter case, and with spaces or underscores for hyphens."""
    return SCALES.get("-".join(name.lower().replace("_", " ").split()))
