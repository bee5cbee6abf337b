"""The predictor's fitter, on white noise in place of the tracker's errors."""

import runpy

import numpy as np
import pytest

from appliance.instrument import fitted
from tools.fit import constants, search
from tools.fit.movements import STEP_S
from tools.fit.residuals import Residuals
from tools.fit.scores import AIMS, figures
from tools.fit.takes import DELAYS_S, takes


@pytest.fixture(scope="module")
def one_set():
    noise = [np.random.default_rng(0).normal(0, 0.5, 100)]
    return takes(dict.fromkeys(DELAYS_S, Residuals(noise, noise)), 1, seed=0)


def test_a_pure_delay_scores_as_lag_and_nothing_else(one_set):
    seen = set()
    for take in (take for take in one_set if not take.uneven):
        lag_s = DELAYS_S[take.fps] - 4 * STEP_S
        time_s = STEP_S * np.arange(len(take.path_cents))
        for name, value in figures(take, np.interp(time_s - lag_s, time_s, take.path_cents)):
            seen.add(name)
            if name.endswith("lag_ms"):
                assert value == pytest.approx(1000 * lag_s, abs=1), name
            elif not name.startswith(("hold", "spike")):
                assert value < (7 if "shape" in name else 3), name
    assert seen == set(AIMS)


def test_the_search_mends_a_spoilt_constant_and_leaves_the_product_as_it_was(one_set):
    leaps = [take for take in one_set if take.kind == "leap"]
    good = constants.current()
    spoilt = np.where(good == fitted.ONWARD_S, good / 2, good)
    *_, (_, cost) = search.improve(leaps, spoilt, rounds=2)
    assert cost < search.cost(search.excesses(leaps, spoilt)) / 4
    assert (constants.current() == good).all()


def test_written_constants_are_read_back_and_the_comments_stay(tmp_path):
    text, path = constants.SOURCE.read_text(), tmp_path / "fitted.py"
    path.write_text(text)
    constants.write(2 * constants.current(), path)
    written = runpy.run_path(str(path))
    numbers = np.hstack([written[name] for name in constants.NAMES])
    assert numbers == pytest.approx(2 * constants.current(), rel=0.005)
    constants.write(constants.current(), path)
    assert path.read_text() == text
