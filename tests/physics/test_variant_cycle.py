"""Whole cycles of the variant model. Those on temperatures check its calibration."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from martensia.errors import MartensiaError
from martensia.physics.apfc import CycleSettings, measures, rebuild_density, run_cycle, run_path
from martensia.physics.apfc.variant_cell import VariantCell

SMALL = CycleSettings(model="variant", grid=32)
MEASURED = {"Ms": 429.2, "Mf": 401.2, "As": 433.2, "Af": 462.2}
CELLS = {
    "NiTiHf": {},
    "NiTi": {"lambda1": 0.9321, "lambda2": 0.9663, "lambda3": 1.1065, "beta": 96.8},
    "B19": {"lambda1": 0.958, "lambda2": 1.0, "lambda3": 1.058, "product": "B19"},
}


@cache
def patterned_cycle(theta):
    return run_cycle(theta, replace(SMALL, grid=256))


def four(cycle):
    return {name: cycle.temperatures[name] for name in MEASURED}


@pytest.mark.parametrize("name", CELLS)
def test_interfaces_emerge_along_compatible_directions(nitihf, name):
    alloy = replace(nitihf, **CELLS[name])
    cell, cycle = VariantCell.of(alloy), patterned_cycle(alloy)
    for branch in cycle.cooling, cycle.heating:
        assert measures.habit_miss(branch.snapshots[2], cell) < 3
    cold = cycle.cooling.snapshots[-1]
    if cell.twinned:
        assert measures.twin_miss(cycle.cooling.snapshots[2]) < 3
        assert measures.twin_miss(cold) < 3
        assert min(np.mean(cold.variant > 0.9), np.mean(cold.variant < -0.9)) > 0.25
    else:
        assert not cold.variant.any()


@pytest.mark.parametrize(("name", "beta"), [("NiTiHf", 103.3), ("NiTi", 96.8), ("B19", 90)])
def test_the_rebuilt_lattice_has_the_angle_beta(nitihf, name, beta):
    alloy = replace(nitihf, **CELLS[name])
    cycle = patterned_cycle(alloy)
    hot, cold = (measures.product_lattice(cycle.cooling.snapshots[end]) for end in (0, -1))
    assert measures.lattice_angle(hot) == pytest.approx(90, abs=0.1)
    assert measures.lattice_angle(cold) == pytest.approx(beta, abs=1)
    assert cycle.cold_stretches == pytest.approx(alloy.stretches, abs=0.01)


def test_an_infeasible_beta_is_still_rebuilt(nitihf):
    cold = run_cycle(replace(nitihf, beta=108), replace(SMALL, grid=48)).cooling.snapshots[-1]
    assert measures.lattice_angle(measures.product_lattice(cold)) == pytest.approx(108, abs=1)


def test_both_sides_of_a_twin_boundary_keep_beta(nitihf):
    cold = run_cycle(nitihf, replace(SMALL, grid=64)).cooling.snapshots[-1]
    eta = np.where(np.arange(64) < 32, 1.0, -1.0)[:, None] * np.ones(64)
    twins = replace(cold, variant=eta, shear=VariantCell.of(nitihf).shear_strain * eta)
    density = rebuild_density(twins, a0=3, atomic_numbers=(28, 40), window=24)
    assert abs(density.variant.mean()) < 0.1
    for side in np.s_[:120], np.s_[-120:]:
        fields = {name: getattr(density, name)[side, side] for name in ("site_x", "site_y")}
        half = replace(density, x=density.x[side], **fields)
        assert measures.lattice_angle(half) == pytest.approx(103.3, abs=0.3)


@pytest.mark.parametrize("change", [{}, {"grid": 16}, {"grid": (45, 70)}, {"cooling_rate": 0.05}])
def test_a_measured_alloy_gets_its_temperatures_back(nitihf, change):
    cycle = run_cycle(nitihf, replace(SMALL, **change), snapshots=False)
    assert four(cycle) == pytest.approx(MEASURED, abs=3)


@pytest.mark.parametrize(
    ("temperatures", "change"),
    [
        ((300, 295, 307, 312), CELLS["B19"]),
        ((500, 420, 510, 590), {}),
        ((280, 280, 310, 310), CELLS["NiTi"]),
        ((350, 320, 321, 351), {}),
        ((300, 300, 301, 301), {}),
        ((200, 190, 340, 350), {}),
        ((30, 10, 40, 60), {}),
        ((330, 310, 340, 360), {"lambda1": 1.02}),
        ((330, 310, 340, 360), {"lambda1": 1, "lambda3": 1, "product": "B19"}),
        ((330, 310, 340, 360), {"lambda1": 0.55, "lambda3": 1.9, "beta": 130, "G": 1500}),
    ],
)
def test_any_loop_and_cell_get_their_temperatures_back(nitihf, temperatures, change):
    Ms, Mf, _, Af = temperatures
    alloy = replace(nitihf, T0=np.mean(temperatures), H=Af - Ms, width=Ms - Mf, **change)
    cycle = run_cycle(alloy, SMALL)
    assert list(four(cycle).values()) == pytest.approx(temperatures, abs=3)
    assert np.isfinite(cycle.cold_stretches).all()


def test_the_transformation_is_spread_with_no_burst(nitihf):
    cycle = patterned_cycle(nitihf)
    for branch, start, finish in [(cycle.cooling, "Ms", "Mf"), (cycle.heating, "As", "Af")]:
        done = abs(branch.fraction - branch.fraction[0])
        levels = [0.25, 0.5, 0.75]
        crossings = [branch.temperature[np.argmax(done >= level)] for level in levels]
        even = np.interp(levels, [0.05, 0.95], [MEASURED[start], MEASURED[finish]])
        assert crossings == pytest.approx(even, abs=1.5)
        assert np.diff(done).max() < 0.02


def test_minor_loops_keep_their_hysteresis_and_close(nitihf):
    first, heating, cooling = run_path(nitihf, [470, 408, 455, 408], SMALL, snapshots=False)
    assert 0.2 < cooling.fraction[0] < 0.3 < 0.7 < first.fraction[-1] < 0.8
    up = heating.temperature[np.argmax(heating.fraction < 0.5)]
    down = cooling.temperature[np.argmax(cooling.fraction > 0.5)]
    assert up - down == pytest.approx(nitihf.H, abs=1.5)
    assert cooling.fraction[-1] == pytest.approx(first.fraction[-1], abs=0.02)


@pytest.mark.parametrize("model", ["stretch", "variant"])
def test_frames_follow_the_transformation_and_leave_it_unchanged(nitihf, model):
    settings = replace(SMALL, model=model, sample_interval=0.02)
    plain, filmed = (run_cycle(nitihf, settings, frames=frames) for frames in (0, 20))
    assert filmed.temperatures == plain.temperatures
    for branch in filmed.cooling, filmed.heating:
        assert 15 <= len(branch.snapshots) <= 25
        assert sum(0.05 < each.fraction < 0.95 for each in branch.snapshots) >= 10
        assert (branch.snapshots[0].variant is None) == (model == "stretch")


@pytest.mark.parametrize(
    ("alloy", "settings", "cause"),
    [
        ({"width": None}, {}, "needs θ's width"),
        ({"beta": None}, {}, "needs θ's beta"),
        ({}, {"model": "twin"}, "model must be stretch or variant"),
        ({}, {"time_step": 1}, "time_step 1 is unstable"),
        ({}, {"twin_friction": -1}, "twin_friction must not be negative"),
        ({"T0": 25}, {}, "no Mf: .*absolute zero"),
    ],
)
def test_bad_cycles_get_a_one_line_cause(nitihf, alloy, settings, cause):
    with pytest.raises(MartensiaError, match=cause) as refusal:
        run_cycle(replace(nitihf, **alloy), replace(SMALL, **settings))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("points", "frames", "cause"),
    [
        ([400], 0, "two or more"),
        ([400, 400], 0, "unlike the one before"),
        ([400, -1], 0, "negative"),
        ([400, 390], -1, "frames"),
    ],
)
def test_bad_paths_are_refused(nitihf, points, frames, cause):
    with pytest.raises(MartensiaError, match=cause):
        run_path(nitihf, points, SMALL, frames=frames)
