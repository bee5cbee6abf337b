"""`python -m tools.bench.rendered DATA CACHE [SCENARIO...]`"""

from functools import partial
from pathlib import Path

import click
import cv2

from tools.bench import command
from tools.bench.rendered import melody, rising, steadiness, turning, volume
from tools.bench.rendered.outcome import draw
from tools.bench.rendered.studio import Studio

SCENARIOS = (
    "turning",
    "bands",
    "drift",
    "steadiness",
    "melody",
    "strokes",
    "shapes",
    "rising",
)


@click.command()
@click.argument("data", type=command.FOLDER)
@click.argument("cache", type=command.KEPT_FOLDER)
@click.argument("scenarios", nargs=-1, type=click.Choice(SCENARIOS))
@click.option(
    "--minutes",
    type=click.FloatRange(0, 60),
    default=10.0,
    show_default=True,
    help="How long the hand keeps moving in `drift`.",
)
@command.plot_option
def main(
    data: Path, cache: Path, scenarios: tuple[str, ...], minutes: float, plot: Path | None
) -> None:
    """Play filmed scenarios, by default all, with default settings. Exits with 1 on a miss.

    DATA is the training data, with the hand meshes and rooms. Films are kept in CACHE.
    """
    cv2.setNumThreads(0)
    studio = Studio(data, cache)
    runs = {
        "turning": partial(turning.turning, studio),
        "bands": partial(turning.bands, studio),
        "drift": partial(turning.drift, studio, minutes),
        "steadiness": partial(steadiness.steadiness, studio),
        "melody": partial(melody.melody, studio),
        "strokes": partial(volume.strokes, studio),
        "shapes": partial(volume.shapes, studio),
        "rising": partial(rising.rising, studio),
    }
    outcomes = []
    for name in scenarios or SCENARIOS:
        for outcome in runs[name]():
            outcomes.append(outcome._replace(title=f"{name}: {outcome.title}"))
            print(outcomes[-1].title, *outcome.figures, sep="\n  ", flush=True)
    if plot:
        draw(outcomes, plot)
    missed = sum(not figure.holds for outcome in outcomes for figure in outcome.figures)
    print(f"{missed} missed" if missed else "every goal holds")
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    command.run(main)
