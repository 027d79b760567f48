"""The cell, the elastic solver and the single step of the variant model."""

from dataclasses import replace

import numpy as np
import pytest

from martensia.physics.apfc import CycleSettings, quenched_disorder
from martensia.physics.apfc.elastic_force import ElasticForce
from martensia.physics.apfc.elasticity import ElasticSheet, poisson_ratio
from martensia.physics.apfc.measures import commonest_normal
from martensia.physics.apfc.variant_cell import VariantCell
from martensia.physics.apfc.variant_equation import VariantEquation
from martensia.physics.apfc.variant_stepper import VariantStepper


def deformation(cell):
    """F of the acute variant, in the plane."""
    angle = np.radians(180 - cell.beta)
    return np.array([[cell.a, cell.c * np.cos(angle)], [0, cell.c * np.sin(angle)]])


def equation_for(theta, **settings):
    settings = CycleSettings(model="variant", **settings)
    return VariantEquation(theta, settings, quenched_disorder(settings))


def stripes(size, normal):
    x, z = np.indices((size, size))
    return ((normal[0] * x + normal[1] * z) % size < size // 3).astype(float)


def test_stretches_and_beta_give_back_the_measured_cell(nitihf):
    cell = VariantCell.of(nitihf)
    edges = nitihf.a0 * np.array([cell.a, cell.b * np.sqrt(2), cell.c * np.sqrt(2)])
    assert edges == pytest.approx([3.062, 4.091, 4.872], abs=2e-3)


def test_an_infeasible_beta_is_kept_with_the_area(nitihf):
    cell = VariantCell.of(replace(nitihf, beta=110))
    assert (cell.beta, cell.a) == pytest.approx((110, cell.c))
    assert np.linalg.det(deformation(cell)) == pytest.approx(nitihf.lambda1 * nitihf.lambda3)


@pytest.mark.parametrize("product", ["B19", "B19'"])
def test_habit_planes_keep_their_length_at_finite_strain(nitihf, product):
    cell = VariantCell.of(replace(nitihf, product=product))
    normals = np.radians(cell.habit_normals)
    along = deformation(cell) @ [-np.sin(normals), np.cos(normals)]
    assert np.linalg.norm(along, axis=0) == pytest.approx([1, 1])
    assert abs(np.sin(normals[0] - normals[1])) > 0.5
    swollen = replace(nitihf, product=product, lambda1=1.01, beta=93)
    assert VariantCell.of(swollen).habit_normals == ()


@pytest.mark.parametrize(("a", "b"), [(14, 14), (20, 10)])
@pytest.mark.parametrize("eigenstrain", [(1, 1, 0), (1, 0, 0), (0, 0, 1)])
def test_eshelby_ellipse(nitihf, a, b, eigenstrain):
    """Plane stress has the plane-strain Eshelby tensor, with ν / (1 + ν) in place of ν."""
    poisson = poisson_ratio(nitihf)
    nu = poisson / (1 + poisson)

    def row(a, b):
        own = (b**2 + 2 * a * b) / (a + b) ** 2 + (1 - 2 * nu) * b / (a + b)
        return own, b**2 / (a + b) ** 2 - (1 - 2 * nu) * b / (a + b)

    shear = (a**2 + b**2) / (a + b) ** 2 + 1 - 2 * nu
    eshelby = np.array([[*row(a, b), 0], [*row(b, a)[::-1], 0], [0, 0, shear]]) / (2 * (1 - nu))
    x, z = np.indices((384, 384)) - 192
    radius = np.hypot(x / a, z / b)
    inclusion = np.multiply.outer(eigenstrain, radius < 1).astype(float)
    strain, _ = ElasticSheet(x.shape).strain(inclusion, poisson)
    assert strain[:, radius < 0.7].mean(axis=1) == pytest.approx(eshelby @ eigenstrain, abs=0.01)


@pytest.mark.parametrize("normal", [(1, 0), (0, 1)])
def test_only_compatible_twins_store_no_energy(nitihf, normal):
    equation = equation_for(nitihf, grid=45)

    def energy(normal):
        eta = 2 * stripes(45, normal) - 1
        return equation.sheet.energy(equation.eigenstrain(np.ones_like(eta), eta))

    assert abs(energy(normal)) < 1e-12 * energy((1, 1))


def test_only_a_compatible_habit_plane_stores_no_energy(nitihf):
    """These stretches keep the length of the line (2, −1), since 4 λ1² + λ3² = 5."""
    alloy = replace(nitihf, product="B19", lambda1=0.96, lambda3=np.sqrt(5 - 4 * 0.96**2))
    equation = equation_for(alloy, grid=45)
    x, z = np.indices((45, 45))

    def energy(kx, kz):
        m = (1 + np.cos(2 * np.pi * (kx * x + kz * z) / 45)) / 2
        return equation.sheet.energy(equation.eigenstrain(m, 0 * m))

    assert abs(energy(1, 2)) < 1e-12 * energy(2, 1)


@pytest.mark.parametrize("normal", [(1, 0), (1, 2), (-3, 1)])
def test_the_direction_of_known_stripes_is_measured(normal):
    field = stripes(96, normal)
    expected = np.degrees(np.arctan2(normal[1], normal[0]))
    assert commonest_normal(field, field > 0) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("grid", [(16, 16), (32, 128), (256, 64), (512, 16), (48, 35)])
def test_elastic_forces_are_the_work_of_the_stress(nitihf, grid):
    equation = equation_for(nitihf, grid=grid)
    fields = np.random.default_rng(0).random((2, *np.add(grid, 2)), np.float32)
    force = ElasticForce(equation.misfits(), grid)
    force(fields)
    xx, zz, xz = equation.sheet.stress(equation.eigenstrain(*fields[:, 1:-1, 1:-1]))
    normal, shear = equation.cell.normal_strains, equation.cell.shear_strain
    expected = equation.modulus * np.array([normal[0] * xx + normal[2] * zz, 2 * shear * xz])
    np.testing.assert_allclose(force.values[..., : grid[1]], expected, atol=1e-4)


@pytest.mark.parametrize("grid", [(16, 32), (16, 18), (17, 19)])
@pytest.mark.parametrize("product", ["B19", "B19'"])
def test_a_step_minimises_energy_and_friction_in_every_cell(nitihf, grid, product):
    """The forces come from differences of the free energy, and the minimum from a search."""
    alloy = replace(nitihf, H=8, width=3, product=product)
    equation = equation_for(alloy, grid=grid, twin_friction=1.5, cell_size=1.3)
    rng = np.random.default_rng(0)
    m = rng.uniform(-0.2, 1.2, grid).clip(0, 1)
    eta = m * rng.uniform(-2, 2, grid).clip(-1, 1) * equation.cell.twinned
    stepper = VariantStepper(equation)
    stepper.start_from(m, eta)
    stepper.advance(np.array([alloy.T0 - 2]))

    gain = equation.mobility * stepper.time_step
    levels = np.linspace(0, 1, 201)
    candidates = np.array([levels[:, None] + 0 * levels, np.outer(levels, 2 * levels - 1)])
    frictions = np.array([equation.friction, equation.twin_friction])
    state = np.array([m, eta])
    for x, z in rng.integers(0, 16, (40, 2)):
        forces = np.zeros(2)
        for index in range(2):
            nudge = np.zeros_like(state)
            nudge[index, x, z] = 0.5
            lower, upper = (equation.free_energy(*state + s * nudge, alloy.T0 - 2) for s in (-1, 1))
            forces[index] = (lower - upper) * m.size
        change = np.vstack([stepper.fields[:, x, z], candidates.reshape(2, -1).T]) - state[:, x, z]
        cost = (change**2).sum(axis=1) / (2 * gain) + abs(change) @ frictions - change @ forces
        assert cost[0] <= cost[1:].min() + 1e-5
    assert np.all((abs(stepper.fields[1]) <= stepper.fields[0]) & (stepper.fields[0] <= 1))


@pytest.mark.parametrize("change", [{}, {"product": "B19"}, {"H": 1, "width": 120}])
def test_dissipation_is_never_negative(nitihf, change):
    """At each step's own temperature the energy falls, by at least the work against friction."""
    alloy = replace(nitihf, **change)
    equation = equation_for(alloy, grid=24)
    stepper = VariantStepper(equation)
    path = alloy.T0 + np.linspace(80, -80, 600)
    total = 0
    for temperature in [*path, *path[::-1]]:
        before = stepper.fields.copy()
        stepper.advance(np.array([temperature]))
        released = equation.free_energy(*before, temperature)
        released -= equation.free_energy(*stepper.fields, temperature)
        assert released >= equation.friction * abs(stepper.fields[0] - before[0]).mean() - 1e-6
        total += released
    assert total > alloy.H


def test_skipping_the_steps_at_rest_changes_nothing(nitihf, monkeypatch):
    def curve():
        stepper = VariantStepper(equation_for(nitihf, grid=24))
        path = nitihf.T0 + np.linspace(10, -20, 4000)
        fractions = []
        for batch in np.split(np.concatenate([path, path[::-1] + 15]), 200):
            stepper.advance(batch)
            fractions.append(stepper.fraction())
        return fractions

    skipping = curve()
    monkeypatch.setattr(VariantStepper, "_rests_between", lambda *_: False)
    assert skipping == pytest.approx(curve(), abs=1e-3)
    assert max(skipping) > skipping[-1] + 0.1
