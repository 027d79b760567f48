"""The stepper against exact solutions of the stretch model."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import expit


def hold(equation, stepper, *, duration, driving_force=0.0):
    temperature = equation.theta.T0 + driving_force / equation.slope
    stepper.advance(np.full(round(duration / stepper.time_step), temperature))


def centred_positions(settings):
    """x and z of the cell centres, from the middle of the domain."""
    axes = [(np.arange(n) - (n - 1) / 2) * settings.cell_size for n in settings.shape]
    return np.meshgrid(*axes, indexing="ij")


def interface(distance, settings):
    return expit(-distance * np.sqrt(2 * settings.barrier / settings.gradient_energy))


def interface_energy(settings):
    return np.sqrt(2 * settings.gradient_energy * settings.barrier) / 6


def energy(equation, stepper, temperature):
    fields = stepper.snapshot(temperature)
    return equation.free_energy(fields.m, fields.strains, temperature)


def fitted_order(sizes, errors):
    return np.polyfit(np.log(sizes), np.log(errors), 1)[0]


@pytest.mark.parametrize(("phase", "side"), [(0, -1), (1, +1)])
@pytest.mark.parametrize("kelvin_beyond", [-0.2, 0.2])
def test_phases_lose_stability_at_half_the_hysteresis(make_stepper, phase, side, kelvin_beyond):
    equation, stepper = make_stepper(grid=16, barrier=1.5)
    nudge = 1e-3
    stepper.m[:] = abs(phase - nudge)
    temperature = equation.theta.T0 + side * (equation.theta.H / 2 + kelvin_beyond)
    stepper.advance(np.full(300, temperature))
    growth = abs(stepper.fraction() - phase) / nudge
    assert growth > 2 if kelvin_beyond > 0 else growth < 0.5


@pytest.mark.parametrize("axis", [0, 1])
def test_a_step_relaxes_to_the_exact_profile_and_energy(make_stepper, axis):
    grid = (200, 16) if axis == 0 else (16, 200)
    equation, stepper = make_stepper(grid=grid, cell_size=0.25, barrier=1.5, gradient_energy=3)
    settings = equation.settings
    distance = np.abs(centred_positions(settings)[axis]) - 12.5
    stepper.m[:] = distance < 0
    hold(equation, stepper, duration=10)
    np.testing.assert_allclose(stepper.m, interface(distance, settings), atol=2e-3)
    length = 2 * 16 * settings.cell_size
    per_length = energy(equation, stepper, equation.theta.T0) / length
    assert per_length == pytest.approx(interface_energy(settings), rel=2e-3)


@pytest.mark.parametrize("driving_force", [-0.1, 0.05])
def test_interface_speed(make_stepper, driving_force):
    equation, stepper = make_stepper(grid=(400, 16), cell_size=0.25, mobility=0.5)
    settings = equation.settings
    stepper.m[:] = interface(np.abs(centred_positions(settings)[0]) - 25, settings)
    before = stepper.fraction()
    hold(equation, stepper, duration=20, driving_force=driving_force)
    speed = (stepper.fraction() - before) * 100 / 2 / 20
    reach = np.sqrt(2 * settings.gradient_energy / settings.barrier)
    assert speed == pytest.approx(-3 * settings.mobility * driving_force * reach, rel=5e-3)


@pytest.mark.parametrize("size", [0.99, 1.01])
def test_critical_radius_as_in_pfhub_8a(make_stepper, size):
    equation, stepper = make_stepper(grid=160, cell_size=0.25, gradient_energy=1)
    settings, driving_force = equation.settings, -1 / (15 * np.sqrt(2))
    critical = interface_energy(settings) / abs(driving_force)
    radius = np.hypot(*centred_positions(settings))
    stepper.m[:] = interface(radius - size * critical, settings)
    seed = stepper.fraction()
    hold(equation, stepper, duration=150, driving_force=driving_force)
    assert stepper.fraction() > 2 * seed if size > 1 else stepper.fraction() < 1e-6


def pfhub_7a(x, y, t, kappa):
    """The manufactured solution, and the source that sustains it."""
    a1, b1, a2, b2, c2 = 0.0075, 8 * np.pi, 0.03, 22 * np.pi, np.pi / 16
    slow, fast = b1 * x, b2 * x + c2 * t
    front = 0.25 + a1 * t * np.sin(slow) + a2 * np.sin(fast)
    velocity = a1 * np.sin(slow) + a2 * c2 * np.cos(fast)
    slope = a1 * t * b1 * np.cos(slow) + a2 * b2 * np.cos(fast)
    curvature = -a1 * t * b1**2 * np.sin(slow) - a2 * b2**2 * np.sin(fast)
    width = np.sqrt(2 * kappa)
    tanh = np.tanh((y - front) / width)
    source = (1 - tanh**2) / 2 * ((velocity - kappa * curvature) / width - tanh * slope**2)
    return (1 - tanh) / 2, source


def test_second_order_in_space_on_pfhub_7a(make_stepper):
    kappa, duration, cells, errors = 4e-4, 1.0, np.array([100, 150, 200]), []
    for n in cells:
        dt = 1 / n**2 * 100  # Falls with the cell area, so that one order describes both errors.
        equation, stepper = make_stepper(
            grid=n, cell_size=1 / n, time_step=dt, gradient_energy=kappa, strain_gradient_energy=0
        )
        x, z = centred_positions(equation.settings)
        x, y = x[:, :1], np.abs(z[:1])  # The mirror image makes the strip periodic.
        stepper.m[:] = pfhub_7a(x, y, 0, kappa)[0]
        for step in range(round(duration / dt)):
            hold(equation, stepper, duration=dt)
            stepper.m += dt * pfhub_7a(x, y, (step + 0.5) * dt, kappa)[1]
        errors.append(np.sqrt(np.mean((stepper.m - pfhub_7a(x, y, duration, kappa)[0]) ** 2)))
    assert fitted_order(1 / cells, errors) == pytest.approx(2, abs=0.2)


def test_first_order_in_time_towards_the_three_strain_equations(make_stepper):
    """The reference keeps the three strains apart, and has no splitting or time error."""

    def laplacian(field):
        return sum(np.roll(field, by, axis) for by in (1, -1) for axis in (-1, -2)) - 4 * field

    shape, eigenstrains = (17, 21), np.log([0.92, 0.94, 1.15])[:, None, None]
    stiffness, driving_force = (140 + 4 * 40 / 3) / 10, -0.1

    def rates(_, state):
        m, strains = np.split(state.reshape(4, *shape), [1])
        stress = stiffness * (strains - m * eigenstrains)
        local = 2 * m * (1 - m) * (1 - 2 * m) + 6 * m * (1 - m) * driving_force
        m_rate = 4 * laplacian(m) - local + (stress * eigenstrains).sum(axis=0)
        return np.concatenate([m_rate, 0.1 * (7 * laplacian(strains) - stress)]).ravel()

    start = np.zeros((4, *shape))
    start[0] = np.random.default_rng(0).uniform(0.2, 0.8, shape)
    exact = solve_ivp(rates, (0, 1), start.ravel(), rtol=1e-8, atol=1e-10).y[:, -1]
    exact = exact.reshape(start.shape)
    steps, m_errors, strain_errors = [0.01, 0.005, 0.0025], [], []
    for dt in steps:
        equation, stepper = make_stepper(
            coupled=True,
            grid=shape,
            time_step=dt,
            modulus_unit=10,
            strain_mobility=0.1,
            strain_gradient_energy=7,
        )
        stepper.m[:] = start[0]
        hold(equation, stepper, duration=1, driving_force=driving_force)
        fields = stepper.snapshot(0)
        m_errors.append(np.abs(fields.m - exact[0]).max())
        strain_errors.append(np.abs(fields.strains - exact[1:]).max())
    assert fitted_order(steps, m_errors) == pytest.approx(1, abs=0.1)
    assert fitted_order(steps, strain_errors) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("kelvin_above_T0", [-10, 0, 10])
def test_energy_falls_without_noise(make_stepper, kelvin_above_T0):
    equation, stepper = make_stepper(coupled=True, grid=(48, 40))
    stepper.m[:] = np.random.default_rng(1).random((48, 40))
    temperature = equation.theta.T0 + kelvin_above_T0
    energies = []
    for _ in range(60):
        energies.append(energy(equation, stepper, temperature))
        stepper.advance(np.array([temperature]))
    assert np.all(np.diff(energies) < 0)


def test_decaying_fields_never_become_denormal(make_stepper):
    equation, stepper = make_stepper(coupled=True, grid=16)
    stepper.m[:] = stepper.u[:] = 0.1
    for _ in range(100):
        hold(equation, stepper, duration=1)
        sizes = np.abs([stepper.m, stepper.u])
        assert np.all((sizes == 0) | (sizes >= np.finfo(np.float32).tiny))
    assert sizes.max() < 1e-20
