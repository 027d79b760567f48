"""The polycrystal as a `Material`, driven by F."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.spatial.transform import Rotation

from martensia.errors import MartensiaError
from martensia.physics.material import Material
from martensia.physics.shape_memory import loops
from martensia.physics.shape_memory.kinematics import LogarithmicStrain
from martensia.physics.shape_memory.polycrystal import Polycrystal

REST = np.eye(3)[None]


def random_gradients(count, size, seed):
    stretches = np.exp(size * np.random.default_rng(seed).normal(size=(count, 3, 1)))
    left, right = np.split(Rotation.random(2 * count, seed).as_matrix(), 2)
    return left @ (stretches * right)


def drive(material, gradients, temperature):
    """The Cauchy stresses along one path, and the last state."""
    state, stresses = material.initial_state(1), []
    for gradient in gradients:
        stress, state = material(state, gradient[None], temperature, 1.0)
        stresses.append(stress[0])
    return np.array(stresses), state


def closed_path(steps):
    """From rest to rest, through two strains with different axes."""
    first, second = 0.02 * np.random.default_rng(3).normal(size=(2, 3, 3))
    angle = np.linspace(0, 2 * np.pi, steps + 1)[:, None, None]
    return np.eye(3) + np.sin(angle / 2) * first + np.sin(angle) * second


def test_austenite_has_the_moduli_of_theta(material):
    assert isinstance(material, Material)
    sheared, swollen = np.eye(3), np.exp(1e-3) * np.eye(3)
    sheared[0, 1] = 1e-5
    stress, _ = material(material.initial_state(2), [sheared, swollen], 500, 1.0)
    assert stress[0, 0, 1] == pytest.approx(30e3 * 1e-5, rel=1e-6)
    assert stress[1] == pytest.approx(140e3 * 3e-3 * np.exp(-3e-3) * np.eye(3), abs=1e-8)


def test_cooling_at_rest_makes_martensite_without_stress(material):
    stress, state = material(material.initial_state(1), REST, 200, 1.0)
    assert material.fraction(state) == 1
    assert np.abs(stress).max() < 1e-9


def test_a_rotation_of_the_body_only_rotates_the_stress(material):
    gradients, turns = random_gradients(8, 0.08, 0), Rotation.random(8, 1).as_matrix()
    stress, state = material(material.initial_state(8), gradients, 360, 1.0)
    turned, turned_state = material(material.initial_state(8), turns @ gradients, 360, 1.0)
    assert material.fraction(state).min() > 0.1
    assert turned == pytest.approx(turns @ stress @ turns.mT, abs=1e-6)
    assert turned_state == pytest.approx(state, abs=1e-6)


def test_points_are_independent_and_no_argument_changes(material):
    _, state = material(material.initial_state(5), random_gradients(5, 0.02, 0), 350, 1.0)
    arguments = (state, random_gradients(5, 0.02, 1), np.linspace(280, 400, 5))
    copies = [each.copy() for each in arguments]
    stress, after = material(*arguments, 1.0)
    for given, copy in zip(arguments, copies, strict=True):
        assert np.array_equal(given, copy)
    for point in range(5):
        alone, its_state = material(*(each[[point]] for each in arguments), 1e-6)
        assert alone[0] == pytest.approx(stress[point], abs=1e-7)
        assert its_state[0] == pytest.approx(after[point], abs=1e-7)


@pytest.mark.parametrize(
    "changes", [{}, {"width": 0, "H": 2}, {"product": "B19", "latent_heat": 5, "G": 80}]
)
def test_no_step_of_a_random_path_gives_back_more_than_it_stored(niti, changes):
    material = Polycrystal(replace(niti, **changes), density=6.45, grains=8)
    random, count = np.random.default_rng(0), 30
    state, strain = material.initial_state(count), np.zeros((count, 3))
    axes = Rotation.random(count, 2).as_matrix()
    for _ in range(25):
        # With fixed axes, the work of a step is that of the Kirchhoff stress on the log strain.
        step = random.normal(size=(count, 3)) * 10 ** random.uniform(-4, -1.3, (count, 1))
        strain, kelvin = strain + step, random.uniform(270, 420)
        gradients = axes @ (np.exp(strain)[..., None] * axes.mT)
        stress, after = material(state, gradients, kelvin, 1.0)
        kirchhoff = np.exp(strain.sum(axis=1))[:, None, None] * axes.mT @ stress @ axes
        work = np.einsum("nii,ni->n", kirchhoff, step)
        stored = material.free_energy(after, kelvin) - material.free_energy(state, kelvin)
        dissipated = material.dissipation(after) - material.dissipation(state)
        assert (dissipated >= 0).all()
        assert (work - stored >= dissipated - 1e-7).all()
        state = after
    assert material.dissipation(state).min() > 0


def test_large_jumps_in_every_component_converge_and_dissipate(material):
    state = material.initial_state(100)
    for seed in range(6):
        kelvin = np.random.default_rng(seed).uniform(200, 500, 100)
        stress, after = material(state, random_gradients(100, 0.3 / 2**seed, seed), kelvin, 1.0)
        assert stress == pytest.approx(stress.mT, abs=1e-6)
        assert (material.dissipation(after) >= material.dissipation(state)).all()
        state = after


def test_the_work_around_a_closed_path_is_the_dissipation(material):
    gradients = closed_path(600)
    stress, state = drive(material, gradients, 370)
    piola = np.linalg.det(gradients)[:, None, None] * stress @ np.linalg.inv(gradients).mT
    work = np.sum((piola[1:] + piola[:-1]) / 2 * np.diff(gradients, axis=0))
    assert material.fraction(state) == 0
    assert work > 5
    assert work == pytest.approx(material.dissipation(state)[0], rel=1e-3)


def test_smaller_steps_converge_at_first_order_or_better(material):
    fine, _ = drive(material, closed_path(640), 370)
    counts = [10, 20, 40, 80, 160]
    errors = [
        np.abs(drive(material, closed_path(steps), 370)[0] - fine[:: 640 // steps]).max()
        for steps in counts
    ]
    assert np.polyfit(np.log(counts), np.log(errors), 1)[0] < -1


def test_prescribed_strain_returns_the_stress_that_made_it(niti):
    """Along a cube axis of a single crystal, the two lateral strains are equal."""
    crystal = Polycrystal(niti, density=6.45, grains=REST)
    history = loops.superelastic(crystal, 370, -1500, steps=20)
    lateral = (history.stress / (3 * 140e3) - history.strain) / 2
    stretches = np.exp([history.strain, lateral, lateral]).T
    stress, _ = drive(crystal, stretches[..., None] * np.eye(3), 370)
    kirchhoff = stretches.prod(axis=1)[:, None, None] * stress
    assert history.fraction.max() > 0.5
    assert kirchhoff == pytest.approx(history.stress[:, None, None] * np.diag([1, 0, 0]), abs=1e-5)


def test_logarithmic_strain_of_a_rotated_stretch():
    strain = np.array([[0.1, 0.2, 0], [0.2, -0.3, 0.05], [0, 0.05, 0.02]])
    gradient = Rotation.random(1, 0).as_matrix() @ expm(strain)
    assert LogarithmicStrain(gradient).tensor[0] == pytest.approx(strain)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"F": [np.eye(3), -np.eye(3)]}, "det F is not positive at point 1"),
        ({"F": [np.eye(3), np.full((3, 3), np.nan)]}, "F is not finite at point 1"),
        ({"F": np.eye(3)}, "F must have the shape"),
        ({"F": "identity"}, "F must hold numbers"),
        ({"temperature": [300, np.nan]}, "temperature is not a positive number of K at point 1"),
        ({"temperature": -5}, "at point 0"),
        ({"temperature": [300] * 3}, "one number or 2"),
        ({"state": np.zeros((2, 3))}, "state must have the shape"),
        ({"dt": -1.0}, "dt must not be negative"),
    ],
)
def test_a_bad_step_is_refused(material, change, cause):
    good = {"state": material.initial_state(2), "F": [np.eye(3)] * 2, "temperature": 300, "dt": 1}
    with pytest.raises(MartensiaError, match=cause):
        material(**good | change)
