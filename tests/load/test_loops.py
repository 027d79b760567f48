"""Loops under uniaxial stress, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest

from martensia.physics.shape_memory import loops
from martensia.physics.shape_memory.calibration import constants_of, fit_constants, with_constants
from martensia.physics.shape_memory.constants import Accommodation
from martensia.physics.shape_memory.polycrystal import Polycrystal
from martensia.physics.shape_memory.readings import IsobaricLoop
from martensia.workflows.load_material import density_of

ENTROPY = 6.45 * 24 / 330


def reading(material, stress):
    return loops.read_isobaric(loops.isobaric(material, stress))


def test_the_density_of_niti(niti):
    assert density_of(niti) == pytest.approx(6.45, abs=0.02)


def test_with_no_load_the_temperatures_are_thetas_and_there_is_no_strain(material):
    expected = {"Ms": 325, "M50": 315, "Mf": 305, "As": 335, "A50": 345, "Af": 355}
    assert reading(material, 0).temperatures == pytest.approx(expected)
    assert np.abs(loops.isobaric(material, 0).strain).max() < 1e-15


def test_a_free_single_crystal_has_the_lattice_strain_and_its_clausius_clapeyron_slope(niti):
    """B19's longest axis, [011], is put along the load."""
    along = np.array([[0, 1, 1], [0, -1, 1], [2**0.5, 0, 0]]) / 2**0.5
    free = Accommodation(strain_share=1, orienting_stress=0.01)
    theta = replace(niti, product="B19")
    crystal = Polycrystal(theta, density=6.45, accommodation=free, grains=along[None])
    strain = np.log(1.1065) - np.log(theta.stretches).mean()
    low, high = reading(crystal, 100), reading(crystal, 300)
    assert high.strain == pytest.approx(strain)
    for name, kelvin in high.temperatures.items():
        assert 200 / (kelvin - low.temperatures[name]) == pytest.approx(ENTROPY / strain)
    assert loops.clausius_clapeyron(crystal, 200) == pytest.approx(ENTROPY / strain)


def test_the_polycrystals_slope_is_that_of_its_loops(material):
    def mean_temperature(stress):
        history = loops.isobaric(material, stress, steps=4000)
        cooling = slice(4001)
        return np.trapezoid(history.temperature[cooling], history.fraction[cooling])

    slope = 10 / (mean_temperature(205) - mean_temperature(195))
    assert loops.clausius_clapeyron(material, 200) == pytest.approx(slope, rel=1e-3)


def test_strain_saturates_with_stress_and_is_larger_in_tension(niti):
    material = Polycrystal(niti, density=6.45)
    strains = np.array([reading(material, stress).strain for stress in range(0, 900, 100)])
    gains = np.diff(strains)
    assert (gains > 0).all() and (np.diff(gains) < 0).all() and gains[-1] < gains[0] / 20
    assert 0.5 < -reading(material, -400).strain / strains[4] < 0.85


def test_a_superelastic_loop_starts_elastic_closes_and_encloses_its_dissipation(material):
    history = loops.superelastic(material, 370, 3000, steps=2000)
    assert history.stress[1] / history.strain[1] == pytest.approx(9 * 140e3 * 30 / (3 * 140 + 30))
    assert history.fraction.max() == 1 and history.strain[-1] == 0
    assert history.dissipation[-1] == pytest.approx(ENTROPY * 30)
    assert np.trapezoid(history.stress, history.strain) == pytest.approx(ENTROPY * 30, rel=1e-3)


def test_a_minor_loop_keeps_the_hysteresis(material):
    history = loops.isobaric(material, 0, turn=315, steps=1000)
    assert history.fraction.max() == pytest.approx(0.5)
    area = np.trapezoid(history.temperature, history.fraction)
    assert area == pytest.approx(-0.5 * 30, rel=1e-3)


def test_calibration_finds_the_constants_behind_two_loops(material):
    true = {"T0": 420, "H": 22, "width": 12, "latent_heat": 15}
    true |= {"strain_share": 0.3, "orienting_stress": 60}
    histories = [loops.isobaric(with_constants(material, true), stress) for stress in (100, 400)]
    measured = [IsobaricLoop(it.stress[0], it.temperature, it.strain) for it in histories]
    assert all(abs(constants_of(material)[name] / true[name] - 1) > 0.2 for name in true)
    assert fit_constants(material, measured) == pytest.approx(true, rel=0.03)
