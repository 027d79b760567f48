"""The thermal noise, and the quenched disorder."""

import numpy as np
import pytest

from martensia.physics.apfc import CycleSettings, quenched_disorder


@pytest.fixture
def kicks(make_stepper):
    """Single steps from the top of the barrier with no gradient term, where only noise acts."""

    def draw(steps, **settings):
        equation, stepper = make_stepper(noise=0.01, gradient_energy=0, **settings)
        drawn = []
        for _ in range(steps):
            stepper.m[:] = 0.5
            stepper.advance(np.array([equation.theta.T0]))
            drawn.append(stepper.m.astype(float) - 0.5)
        return np.array(drawn)

    return draw


@pytest.mark.parametrize("time_step", [0.01, 0.05])
@pytest.mark.parametrize("cell_size", [0.5, 2.0])
def test_variance_follows_step_over_cell_area(kicks, time_step, cell_size):
    drawn = kicks(200, grid=(32, 64), time_step=time_step, cell_size=cell_size)
    assert drawn.var() == pytest.approx(0.01**2 * time_step / cell_size**2, rel=0.01)
    assert abs(drawn.mean()) < 4 * drawn.std() / np.sqrt(drawn.size)


@pytest.mark.parametrize("grid", [(32, 64), (40, 23)])
@pytest.mark.parametrize("power", [1, 2])
def test_no_correlation_at_any_lag_in_space_or_time(kicks, grid, power):
    drawn = kicks(256, grid=grid) ** power
    drawn = (drawn - drawn.mean()) / drawn.std()
    spectrum = np.abs(np.fft.fftn(drawn)) ** 2
    scores = np.fft.ifftn(spectrum).real.ravel()[1:] / np.sqrt(drawn.size)
    # Each score is standard normal for white noise, or √2 times that at the few lags which are
    # their own mirror image. Among half a million, one beyond 6 has a chance of 1 in 2000.
    assert np.abs(scores).max() < 6
    assert scores.std() == pytest.approx(1, abs=0.01)


def test_noise_does_not_depend_on_how_steps_are_grouped(make_stepper):
    (equation, at_once), (_, in_parts) = (make_stepper(grid=16, noise=0.01) for _ in range(2))
    temperatures = np.full(20, equation.theta.T0)
    at_once.advance(temperatures)
    for part in np.split(temperatures, [3, 4, 11]):
        in_parts.advance(part)
    assert at_once.m.std() > 0
    np.testing.assert_array_equal(at_once.m, in_parts.m)


def test_disorder_has_its_amplitude_and_length():
    field = quenched_disorder(
        CycleSettings(grid=(512, 384), cell_size=0.5, disorder_amplitude=2, disorder_length=1.5)
    )
    assert (field.mean(), field.std()) == pytest.approx((0, 2), abs=1e-12)
    for axis in (0, 1):
        # Smoothing with a Gaussian of width l leaves the correlation exp(−r²/4l²).
        correlation = np.mean(field * np.roll(field, 6, axis)) / field.var()
        assert correlation == pytest.approx(np.exp(-1), abs=0.05)


def test_disorder_longer_than_the_domain_keeps_its_amplitude():
    assert quenched_disorder(CycleSettings(grid=16, disorder_length=500)).std() == pytest.approx(1)
