"""NiTi's known figures, and each solution put back into its own equation."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.optimize import brentq, linprog

from martensia.errors import MartensiaError
from martensia.physics.crystallography.analysis import Crystallography
from martensia.physics.crystallography.recoverable import sachs_strain, strain_along, taylor_strain
from martensia.physics.crystallography.variants import (
    Cell,
    largest_beta,
    random_orientations,
    stretch_variants,
)
from martensia.physics.theta import Theta

NITI = Cell(3.015, 2.889, 4.120, 4.622, 96.8)
NITIHF = Cell(3.092, 3.062, 4.091, 4.872, 103.3)


def orthorhombic(low, middle, high):
    return Cell(1, low, middle * np.sqrt(2), high * np.sqrt(2))


def random_cell(seed):
    random = np.random.default_rng(seed)
    cell = orthorhombic(*random.uniform([0.88, 0.95, 1.04], [0.95, 1.03, 1.12]))
    return replace(cell, beta=random.uniform(92, 104)) if seed % 2 else cell


def theta_of(cell, **changes):
    numbers = dict(zip(["lambda1", "lambda2", "lambda3"], cell.stretches, strict=True))
    numbers |= {"a0": cell.a0, "product": cell.product, "beta": cell.beta}
    return Theta(T0=300, H=30, K=150, G=40, **numbers | changes)


def assert_rotation(matrix):
    np.testing.assert_allclose(matrix.T @ matrix, np.eye(3), atol=1e-8)
    assert np.linalg.det(matrix) > 0


@pytest.fixture(scope="module")
def niti():
    return Crystallography.of(NITI).to_dict()


def test_niti_stretches(niti):
    assert NITI.stretches == pytest.approx([0.9321, 0.9663, 1.1065], abs=5e-5)
    assert NITIHF.stretches == pytest.approx([0.9087, 0.9356, 1.1817], abs=5e-5)
    components = np.unique(np.abs(niti["variants"]).round(4))
    assert components.tolist() == [0.0427, 0.058, 0.9563, 1.0243]
    volume = NITI.a * NITI.b * NITI.c * np.sin(np.radians(NITI.beta))
    assert niti["volume_change"] == pytest.approx(volume / (2 * NITI.a0**3) - 1)


def test_niti_twins_and_habit_planes(niti):
    assert (niti["variant_count"], niti["habit_plane_count"]) == (12, 192)
    (twin,) = [it for it in niti["twin_systems"] if np.abs(it["direction"]).tolist() == [0, 1, 1]]
    assert (twin["kind"], twin["shear"]) == ("type II", pytest.approx(0.2804, abs=5e-5))
    planes = [it for it in niti["habit_planes"] if it["twin_system"] == twin["number"]]
    assert [it["twin_fraction"] for it in planes] == pytest.approx([0.2710] * 2, abs=5e-5)
    normals = [[0.8889, 0.4044, 0.2152], [0.7712, 0.5136, 0.3762]]
    np.testing.assert_allclose([it["normal"] for it in planes], normals, atol=5e-5)
    fitting = {niti["twin_systems"][it["twin_system"] - 1]["kind"] for it in niti["habit_planes"]}
    assert fitting == {"type I", "type II"}


def test_the_compound_twin_shears_by_twice_the_cotangent_of_beta(niti):
    shears = [it["shear"] for it in niti["twin_systems"] if it["kind"] == "compound"]
    assert shears == pytest.approx([-2 / np.tan(np.radians(NITI.beta))] * 2)


@pytest.mark.parametrize("seed", range(8))
def test_each_solution_satisfies_its_equation(seed):
    crystal = Crystallography.of(random_cell(seed))
    assert len(crystal.variants) == (12 if seed % 2 else 6)
    assert len(crystal.twins) == (168 if seed % 2 else 60)
    assert crystal.habit_planes
    for twin in crystal.twins:
        first, second = crystal.variants[list(twin.pair)]
        assert_rotation((first + np.outer(twin.jump, twin.normal)) @ np.linalg.inv(second))
        rational = [np.ptp(abs(v[abs(v) > 1e-6])) < 1e-6 for v in (twin.normal, twin.direction)]
        kinds = {"type I": [True, False], "type II": [False, True], "compound": [True, True]}
        assert rational == kinds[twin.kind]
    for plane in crystal.habit_planes:
        assert 0 < plane.fraction < 0.5
        assert_rotation(plane.deformation @ np.linalg.inv(plane.twin.laminate(plane.fraction)))
    for twin in crystal.to_dict()["twin_systems"]:
        assert np.dot(twin["plane"], twin["direction"]) == pytest.approx(0, abs=1e-8)


def test_one_variant_fits_the_parent_when_lambda2_is_one():
    crystal = Crystallography.of(orthorhombic(0.94, 1, 1.06))
    assert [plane.twin for plane in crystal.habit_planes] == [None] * 12
    for plane in crystal.habit_planes:
        assert_rotation(plane.deformation @ np.linalg.inv(crystal.variants[plane.variant]))


def test_under_the_cofactor_conditions_every_fraction_fits():
    def twin(high):
        twins = Crystallography.of(orthorhombic(0.94, 1, high)).twins
        return next(it for it in twins if it.kind == "type I")

    def misfit(twin):
        return max(abs(np.linalg.svdvals(twin.laminate(f))[1] - 1) for f in (0.2, 0.5, 0.7))

    tuned = twin(brentq(lambda high: twin(high).cofactor_conditions()[0], 1.05, 1.25, xtol=1e-10))
    assert tuned.cofactor_conditions()[1] > 0
    assert misfit(tuned) < 1e-8
    assert misfit(twin(1.05)) > 1e-3


def test_a_cell_that_shrinks_every_way_has_no_habit_plane():
    record = Crystallography.of(orthorhombic(0.9, 0.93, 0.97)).to_dict()
    assert record["habit_planes"] == []
    assert record["recoverable_strain"]["sachs"]["tension_twinned"] is None


@pytest.mark.parametrize("cell", [NITI, NITIHF, random_cell(0)])
def test_theta_gives_its_cell_back(cell):
    assert astuple(Cell.from_theta(theta_of(cell))) == pytest.approx(astuple(cell))


def test_an_angle_beyond_the_stretches_stops_at_their_limit():
    cell = Cell.from_theta(theta_of(NITIHF, beta=108))
    assert cell.beta == pytest.approx(largest_beta(*NITIHF.stretches[::2]))
    assert cell.stretches == pytest.approx(NITIHF.stretches)


def test_other_settings_of_the_axes():
    assert Cell.from_axes(3.015, 4.622, 2.889, 4.120, beta=83.2) == NITI
    with pytest.raises(MartensiaError, match="a near a0"):
        Cell(3.015, 4.622, 4.120, 2.889, 96.8)


def test_strain_along_an_axis_is_the_change_of_that_axis():
    tension, compression = strain_along(stretch_variants(NITI), [(0, 1, 1), (0, 0, 2)])
    assert tension[0] == pytest.approx(NITI.c / (np.sqrt(2) * NITI.a0) - 1)
    assert compression[1] == pytest.approx(NITI.a / NITI.a0 - 1)


def test_sachs_is_the_mean_over_random_grains():
    variants, axes = stretch_variants(NITI), random_orientations(20_000, 1)[:, 2]
    means = np.mean(strain_along(variants, axes), axis=1)
    assert sachs_strain(variants) == pytest.approx(means, rel=0.005)


def test_taylor_is_what_the_worst_grain_can_follow():
    variants = stretch_variants(NITI)
    strains = variants - np.trace(variants[0]) / 3 * np.eye(3)

    def reach(axis, sign):
        uniaxial = sign * (3 * np.outer(axis, axis) / np.dot(axis, axis) - np.eye(3)) / 2
        mixture = np.column_stack([strains.reshape(12, 9).T, -uniaxial.ravel()])
        rows = np.vstack([mixture, [1] * 12 + [0]])
        return -linprog([0] * 12 + [-1], A_eq=rows, b_eq=[0] * 9 + [1]).fun

    axes = [(0, 0, 1), (0, 1, 1), (1, 1, 1), *random_orientations(30, 2)[:, 0]]
    for sign, bound in zip((1, -1), taylor_strain(variants), strict=True):
        worst = min(reach(axis, sign) for axis in axes)
        assert 0.97 * worst < sign * bound < worst + 1e-9


def test_a_tetragonal_polycrystal_recovers_nothing():
    assert taylor_strain(stretch_variants(orthorhombic(0.92, 1.04, 1.04))) == (0, 0)
