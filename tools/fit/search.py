"""Finds the constants for which a set of takes costs least."""

from collections.abc import Iterator

import numpy as np

from tools.bench.rendered.hearing import Curve
from tools.fit import constants
from tools.fit.scores import excess, figures
from tools.fit.takes import Take, sounded_cents

OUTLIER = 5.0  # beyond this excess the cost grows only in proportion, so no one take rules
PULL = 5.0  # toward the starting values, which keeps a constant that hardly matters in place
FIRST_PROBE, PROBE_KEPT = 0.1, 0.85
DAMPINGS = (10, 50, 250, 1000, 5000)


def excesses(takes: list[Take], numbers: Curve) -> Curve:
    with constants.trying(numbers):
        return np.array(
            [excess(take, *each) for take in takes for each in figures(take, sounded_cents(take))]
        )


def cost(errors: Curve) -> float:
    return float(2 * OUTLIER**2 * (np.hypot(1, errors / OUTLIER) - 1).sum())


def improve(takes: list[Take], start: Curve, rounds: int) -> Iterator[tuple[Curve, float]]:
    """The constants and their cost after each round of Levenberg-Marquardt on their logarithms.

    The cost is rough on a small scale, where scipy's least_squares stalls. So the slopes are taken
    over wide probes that narrow with each round, and several dampings are tried each time.
    """

    def tried(logs: Curve) -> tuple[Curve, Curve]:
        return logs, np.r_[excesses(takes, start * np.exp(logs)), PULL * logs]

    rng, units = np.random.default_rng(0), np.eye(len(start))
    logs, errors = tried(np.zeros(len(start)))
    for number in range(rounds):
        probes = rng.choice([-1, 1], len(start)) * FIRST_PROBE * PROBE_KEPT**number
        probed = [tried(logs + step) for step in probes * units]
        weights = np.hypot(1, errors / OUTLIER) ** -0.5
        slopes = (np.array([each for _, each in probed]) - errors) * weights / probes[:, None]
        curvature, gradient = slopes @ slopes.T, slopes @ (weights * errors)
        stepped = [tried(logs - np.linalg.solve(curvature + d * units, gradient)) for d in DAMPINGS]
        logs, errors = min([(logs, errors), *probed, *stepped], key=lambda each: cost(each[1]))
        yield start * np.exp(logs), cost(errors)
