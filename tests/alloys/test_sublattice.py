import numpy as np
import pandas as pd
import pytest

from martensia.alloys.elastic import elastic_descriptors
from martensia.alloys.elements import element_table, miedema_table
from martensia.alloys.fractions import to_frame
from martensia.alloys.miedema import mixing_enthalpy
from martensia.alloys.sublattice import (
    EXCESS_AT_HALF,
    nickel_excess,
    site_atomic_numbers,
    site_share,
    sublattice_descriptors,
)
from martensia.alloys.treatment import treatment_descriptors


def test_elements_take_the_site_that_they_are_known_to():
    frame = to_frame([{"Ni": 30, "Pd": 10, "Cu": 5, "Fe": 4, "Ti": 30, "Hf": 15, "Nb": 4, "Al": 2}])
    assert site_share(frame, "Ni") == pytest.approx(0.49)
    assert site_share(frame, "Ti") == pytest.approx(0.49)


def test_site_atomic_numbers_are_the_weighted_means():
    frame = to_frame([{"Ni": 50.3, "Ti": 29.7, "Hf": 20}])
    assert site_atomic_numbers(frame)[0] == pytest.approx([28, (22 * 29.7 + 72 * 20) / 49.7])


def test_misfit_is_the_variance_of_the_volumes_on_one_site():
    described = sublattice_descriptors(to_frame([{"Ni": 50, "Ti": 40, "Zr": 10}])).iloc[0]
    volume = miedema_table().molar_volume
    assert described["Ti-site misfit"] == pytest.approx(0.8 * 0.2 * (volume.Zr - volume.Ti) ** 2)
    assert described["Ni-site misfit"] == 0


def test_the_excess_is_flat_below_half_and_rises_above():
    nickel = np.array([45, 48, 50, 50.5, 51, 60])
    excess = nickel_excess(to_frame([{"Ni": each, "Ti": 100 - each} for each in nickel]))
    assert excess[:2] == pytest.approx(0, abs=1e-4)
    assert excess[2] == pytest.approx(EXCESS_AT_HALF)
    assert (np.diff(excess) > 0).all()
    assert excess[-1] == pytest.approx(1, abs=1e-3)


def test_pure_elements_have_finite_descriptors():
    frame = to_frame([{"Ti": 1}, {"Ni": 1}, {"Al": 1}])
    assert np.isfinite(sublattice_descriptors(frame).to_numpy()).all()


@pytest.mark.parametrize(
    ("first", "second", "tabulated"), [("Ni", "Zr", -49), ("Ni", "Ti", -35), ("Pd", "Ti", -65)]
)
def test_mixing_enthalpy_is_near_the_tabulated_one(first, second, tabulated):
    """The usual Miedema values for a 1:1 liquid, in kJ/mol."""
    pair = mixing_enthalpy(to_frame([{first: 1}]), to_frame([{second: 1}]))
    assert pair[0] / 4 == pytest.approx(tabulated, rel=0.05)


def test_voigt_and_reuss_moduli_weigh_by_volume():
    described = elastic_descriptors(to_frame([{"Cu": 1, "W": 1}])).iloc[0]
    volume = element_table(["GSvolume_pa"]).GSvolume_pa[["Cu", "W"]]
    bulk = miedema_table().compressibility[["Cu", "W"]]
    assert described["Voigt bulk modulus"] == pytest.approx(np.average(bulk, weights=volume))
    assert described["Reuss bulk modulus"] == pytest.approx(
        1 / np.average(1 / bulk, weights=volume)
    )


def test_ageing_precipitates_and_a_solution_treatment_undoes_cold_work():
    treatments = pd.DataFrame(
        {
            "cold_work": 40.0,
            "anneal_temperature": [773, 773, 523, 1273],
            "anneal_time": [1, 10, 1, 1],
        }
    )
    described = treatment_descriptors(treatments, pd.Series([0.5] * 4))
    assert np.diff(described["ageing dose"][:2]) == pytest.approx(1, abs=0.02)
    assert list(described["precipitation"] > 0.5) == [True, True, False, False]
    assert described["cold work retained"][2:].tolist() == pytest.approx([0.4, 0], abs=0.04)
