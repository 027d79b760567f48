import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from martensia.alloys.fractions import to_frame
from martensia.datasets import demo
from martensia.datasets.curation import curate
from martensia.datasets.holdout import Holdout
from martensia.workflows.data import Tables
from martensia.workflows.design.chance import chance
from martensia.workflows.design.ranking import next_experiments, pareto_fronts, shortlist
from martensia.workflows.design.specification import Specification, Window

PREDICTED = {"T0": (400, 45), "H": (40, 18), "width": (25, 20), "lambda2": (0.99, 0.01)}
ROW = pd.DataFrame(
    {
        name + end: [value + sign * half]
        for name, (value, half) in PREDICTED.items()
        for end, sign in (("", 0), ("_lo", -1), ("_hi", 1))
    }
).assign(product="B19'", product_probability=0.8)


@pytest.mark.parametrize(
    "windows",
    [
        {"Af": (420, 470)},
        {"Af": (500, np.inf)},
        {"Af": (-np.inf, 440), "Mf": (355, np.inf)},
        {"Ms": (380, 420), "As": (400, 440), "H": (-np.inf, 35)},
        {"T0": (390, 450), "width": (10, 30), "lambda2": (0.99, 1.01)},
    ],
)
def test_the_chance_agrees_with_monte_carlo(windows):
    rng, scale = np.random.default_rng(1), stats.t.ppf(0.95, 2)
    true = {n: v + half / scale * rng.standard_t(2, 200_000) for n, (v, half) in PREDICTED.items()}
    centre, hysteresis, width = true["T0"], true["H"].clip(0), true["width"].clip(0)
    true["Ms"], true["Mf"] = (centre - hysteresis / 2 + s * width / 2 for s in (1, -1))
    true["Af"], true["As"] = (centre + hysteresis / 2 + s * width / 2 for s in (1, -1))
    met = np.all([(true[n] > low) & (true[n] < high) for n, (low, high) in windows.items()], axis=0)
    asked = Specification(tuple(Window(name, *ends) for name, ends in windows.items()), {})
    assert chance(ROW, asked)[0] == pytest.approx(met.mean(), abs=0.012)


def test_an_interval_holds_nine_tenths_and_a_class_multiplies_it():
    interval = (Window("lambda2", 0.98, 1.0),)
    for wanted, expected in (("B19'", 0.9 * 0.8), ("B19", 0.9 * 0.2)):
        assert chance(ROW, Specification(interval, {"product": wanted})) == pytest.approx(expected)


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_pareto_fronts_agree_with_peeling_them_off(columns):
    costs = np.random.default_rng(columns).integers(6, size=(60, columns)).tolist()

    def beats(one, other):
        return one != other and all(a <= b for a, b in zip(one, other, strict=True))

    expected, front = {}, 0
    while left := [row for row in range(60) if row not in expected]:
        front += 1
        expected |= {i: front for i in left if not any(beats(costs[j], costs[i]) for j in left)}
    assert dict(enumerate(pareto_fronts(np.array(costs)))) == expected


def alloys(*hafnium):
    return to_frame([{"Ni": 50, "Ti": 50 - each, "Hf": each} for each in hafnium])


def test_the_list_skips_hopeless_alloys_and_near_copies():
    probability = np.array([0.05, 0.7, 0.69, 0.8, 0.5, 0.9])
    hysteresis = np.array([[1.0], [20], [20], [40], [45], [2]])
    met = np.array([True] * 5 + [False])
    rows, fronts = shortlist(alloys(1, 10, 10.1, 15, 20, 25), probability, hysteresis, met, 3)
    assert (rows.tolist(), fronts.tolist()) == ([1, 3, 4], [1, 1, 2])


def test_experiments_avoid_measured_alloys_and_each_other():
    score, distance = np.array([1, 0.8, 0.79, 0.4]), np.array([0, 0.05, 0.05, 0.05])
    assert next_experiments(alloys(5, 10, 10.5, 25), score, distance, 9).tolist() == [1, 3, 2]


def test_a_replay_on_the_demo_data_needs_under_half_the_random_picks():
    replay = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "replay.py"))
    pool = replay["pool_of"](Tables(curate(demo.generate()).tables, Holdout(system="Ni-Ti-Hf")))
    assert "Hf-Ni-Ti" not in pool.systems
    searches = replay["replay"](pool, 20, 1.0, windows=6, seeds=2)
    assert len(searches) >= 10
    assert searches.picks.mean() < searches.random.mean() / 2
