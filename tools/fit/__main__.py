"""`python -m tools.fit DATA CACHE`"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from tools.bench import command
from tools.bench.figures import markdown
from tools.bench.rendered.studio import Studio
from tools.fit import constants, residuals, search
from tools.fit.scores import AIMS, figures
from tools.fit.takes import DELAYS_S, Take, sounded_cents, takes

FITTED_SEED, JUDGED_SEED, JUDGED_SETS = 0, 1, 30


@click.command()
@click.argument("data", type=command.FOLDER)
@click.argument("cache", type=command.KEPT_FOLDER)
@click.option(
    "--rounds",
    type=click.IntRange(0, 100),
    default=4,
    show_default=True,
    help="With 0, only judge the present constants.",
)
@click.option(
    "--sets",
    type=click.IntRange(1, 100),
    default=20,
    show_default=True,
    help="How many sets of movements to fit to, at each frame rate.",
)
@click.option("--write", is_flag=True, help="Put the result in appliance/instrument/fitted.py.")
def main(data: Path, cache: Path, rounds: int, sets: int, write: bool) -> None:
    """Fit the predictor's constants, starting from the present ones, and judge them on new takes.

    DATA is the training data, with the hand meshes and rooms. Films are kept in CACHE.
    """
    errors = residuals.measure(Studio(data, cache), list(DELAYS_S))
    best = start = constants.current()
    for numbers, cost in search.improve(takes(errors, sets, FITTED_SEED), start, rounds):
        best = numbers
        print(f"cost {cost:.1f}", flush=True)
    judged = takes(errors, JUDGED_SETS, JUDGED_SEED)
    before, after = (search.cost(search.excesses(judged, each)) for each in (start, best))
    print(*(f"{name} = {value}" for name, value in constants.named(best).items()), sep="\n")
    with constants.trying(best):
        print("", table(judged), f"Cost of these takes: {before:.0f}, now {after:.0f}", sep="\n\n")
    if write:
        constants.write(best)


def table(judged: list[Take]) -> str:
    """Each cell holds the median and the 95th percentile."""
    found = defaultdict(list)
    for take in judged:
        for name, value in figures(take, sounded_cents(take)):
            found[name, take.fps].append(value)

    def cell(values: list[float]) -> str:
        return ", ".join(f"{value:.1f}" for value in np.percentile(values, [50, 95]))

    rows = [(f"`{name}`", *(cell(found[name, fps]) for fps in DELAYS_S)) for name in AIMS]
    return markdown(("Median, 95th percentile", *(f"{fps} fps" for fps in DELAYS_S)), rows)


if __name__ == "__main__":
    command.run(main)
