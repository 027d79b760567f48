from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from martensia.errors import MartensiaError
from martensia.physics.apfc import Branch, CycleSettings, quenched_disorder, run_cycle
from martensia.physics.apfc.observers import transformation_temperatures

SMALL = CycleSettings(grid=32)


@pytest.fixture(scope="module")
def cycle(theta):
    return run_cycle(theta)


def test_agrees_with_the_semi_implicit_fourier_scheme(cycle):
    """The figures are those of an independent float64 solver, on the same disorder field."""
    expected = {"Ms": 456.0, "Mf": 454.2, "As": 495.7, "Af": 497.5}
    assert {name: cycle.temperatures[name] for name in expected} == pytest.approx(expected, abs=0.5)


def test_cold_structure_has_the_transformation_stretches(cycle, theta):
    assert cycle.cold_stretches == pytest.approx(theta.stretches, abs=1e-3)


def test_snapshots_span_each_branch(cycle):
    levels = [0, 0.25, 0.5, 0.75, 1]
    for branch, expected in [(cycle.cooling, levels), (cycle.heating, levels[::-1])]:
        assert [each.m.mean() for each in branch.snapshots] == pytest.approx(expected, abs=0.1)
        for each in branch.snapshots:
            assert each.strains.shape == (3, 256, 256)
            assert 0 <= each.m.min() <= each.m.max() <= 1
            on_curve = branch.fraction[branch.temperature == each.temperature]
            assert on_curve == pytest.approx([each.m.mean()], abs=1e-3)


def test_crossings_are_interpolated():
    branch = Branch(
        temperature=np.array([400.0, 300, 200]), fraction=np.array([0, 0.2, 1]), snapshots=()
    )
    expected = {"Ms": 350, "M50": 262.5, "Mf": 212.5}
    assert transformation_temperatures(branch, 0.1) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "grid"),
    [
        ({"H": 3}, 32),
        ({"H": 200}, 16),
        ({"T0": 30, "H": 30}, 16),
        ({"K": 400, "G": 1500}, 16),
        ({}, (17, 70)),
        ({}, (70, 17)),
    ],
)
def test_any_plausible_alloy_transforms_near_its_limits_of_stability(theta, change, grid):
    alloy = replace(theta, **change)
    result = run_cycle(alloy, CycleSettings(grid=grid), snapshots=False)
    found = result.temperatures
    assert found["Mf"] < found["M50"] < found["Ms"] < found["As"] < found["A50"] < found["Af"]
    assert 0 < alloy.T0 - alloy.H / 2 - found["Mf"] < 10
    assert 0 < found["Af"] - alloy.T0 - alloy.H / 2 < 10
    assert result.cooling.temperature.min() >= 0
    assert result.cooling.snapshots == result.heating.snapshots == ()


def test_a_slower_ramp_overshoots_the_limits_of_stability_less(theta):
    """The overshoot goes as the square root of the rate, apart from a logarithm."""

    def overshoot(rate):
        settings = replace(SMALL, cooling_rate=rate, disorder_amplitude=0)
        found = run_cycle(theta, settings).temperatures
        return found["Af"] - found["Ms"] - theta.H

    assert np.log(overshoot(0.16) / overshoot(0.04)) / np.log(4) == pytest.approx(0.5, abs=0.1)


def test_given_disorder_shifts_the_local_T0(theta):
    plain = run_cycle(theta, SMALL).temperatures
    shifted = run_cycle(theta, SMALL, disorder=quenched_disorder(SMALL) + 5).temperatures
    assert shifted == pytest.approx({name: value + 5 for name, value in plain.items()}, abs=0.3)


def test_a_seed_fixes_the_result_on_any_number_of_threads(theta):
    def curve(seed):
        settings = replace(SMALL, seed=seed, disorder_amplitude=0)
        return run_cycle(theta, settings).heating.fraction

    alone = curve(1)
    with ThreadPoolExecutor(3) as pool:
        first, other_seed, second = pool.map(curve, [1, 2, 1])
    np.testing.assert_array_equal(first, alone)
    np.testing.assert_array_equal(second, alone)
    assert not np.array_equal(other_seed, alone)


def test_progress_rises_from_zero_to_one(theta):
    reports = []
    run_cycle(theta, SMALL, progress=reports.append)
    assert reports == [percent / 100 for percent in range(101)]


@pytest.mark.parametrize(
    ("alloy", "settings", "cause"),
    [
        ({}, {"time_step": 0.2}, "time_step 0.2 is unstable.* 0.125"),
        ({"H": 3}, {"time_step": 0.1}, "time_step 0.1 is unstable"),
        ({}, {"noise": 0}, "no Ms: cooling .* never crosses 5%"),
        ({}, {"temperature_margin": 1}, "no Ms: .*raise temperature_margin"),
        ({"T0": 40, "H": 100}, {}, "no Ms: .*absolute zero"),
        ({}, {"cooling_rate": 1e-9}, "raise cooling_rate"),
        ({}, {"grid": 15}, "grid must be a whole number from 16 to 2048"),
        ({}, {"grid": (64, 100_000)}, "grid must be a whole number from 16 to 2048"),
        ({}, {"grid": 32.5}, "grid must be a whole number"),
        ({}, {"grid": (32, 32, 32)}, "one size or two"),
        ({}, {"seed": -1}, "seed must be"),
        ({}, {"time_step": 0}, "time_step must be positive"),
        ({}, {"cooling_rate": float("nan")}, "cooling_rate must be a finite number"),
        ({}, {"noise": -1}, "noise must not be negative"),
    ],
)
def test_bad_cycles_get_a_one_line_cause(theta, alloy, settings, cause):
    with pytest.raises(MartensiaError, match=cause) as refusal:
        run_cycle(replace(theta, **alloy), replace(SMALL, **settings))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("disorder", "cause"),
    [(np.zeros((32, 16)), "shape"), (np.full((32, 32), np.nan), "finite"), ("none", "numbers")],
)
def test_bad_disorder_is_refused(theta, disorder, cause):
    with pytest.raises(MartensiaError, match=cause):
        run_cycle(theta, SMALL, disorder=disorder)
