"""The variant model in plain float64 NumPy: the same equations, time step and disorder.

All the linear terms are one precomputed 2×2 matrix per wave vector, so a step takes the same
number of transforms as martensia's. It takes every step, also where nothing moves.
"""

import numpy as np

from martensia.physics.apfc import Branch
from martensia.physics.apfc.driver import ramp, temperature_range
from martensia.physics.apfc.observers import transformation_temperatures


def linear_terms(equation):
    """The second derivatives of the energy: by m twice, by m and η, and by η twice."""
    settings = equation.settings
    nx, nz = settings.shape
    cos_x = np.cos(2 * np.pi * np.fft.fftfreq(nx))[:, None]
    cos_z = np.cos(2 * np.pi * np.fft.rfftfreq(nz))
    k2 = (10 - 4 * cos_x - 4 * cos_z - 2 * cos_x * cos_z) / (3 * settings.cell_size**2)
    a, d = equation.misfits()
    m_m = a * a + equation.m_gradient * k2 + 2 * (equation.twin_barrier - settings.barrier)
    eta_eta = d * d + equation.eta_gradient * k2 - 2 * equation.twin_barrier
    eta_eta[0, 0] += equation.accommodation
    return m_m, a * d, eta_eta


def slip(m, eta, m_trial, eta_trial, m_hold, eta_hold):
    m_free = np.clip(m, m_trial - m_hold, m_trial + m_hold)
    eta_free = np.clip(eta, eta_trial - eta_hold, eta_trial + eta_hold)
    sign = np.copysign(1, eta_free)
    middle, both = (m_trial + sign * eta_trial) / 2, (m_hold + eta_hold) / 2
    shrunk = np.clip(sign * eta, middle + (both - eta_hold), middle + both)
    m = np.clip(np.maximum(m_free, np.clip(m, middle - both, shrunk)), 0, 1)
    return m, np.clip(eta_free, -m, m)


def run_cycle(equation, time_step):
    theta, settings = equation.theta, equation.settings
    gain = equation.mobility * time_step
    m_m, m_eta, eta_eta = (gain * term for term in linear_terms(equation))
    m_frozen = gain * (equation.disorder - settings.barrier)
    eta_frozen = gain * equation.shear_bias
    holds = gain * equation.friction, gain * equation.twin_friction
    m, eta = np.zeros((2, *settings.shape))
    found = {}
    cold, hot = temperature_range(theta, settings)
    for path in ramp(hot, cold, time_step, settings), ramp(cold, hot, time_step, settings):
        fractions = [m.mean()]
        for temperature in path[1:]:
            m_waves, eta_waves = np.fft.rfft2(m), np.fft.rfft2(eta)
            m_pull = np.fft.irfft2(m_m * m_waves + m_eta * eta_waves, m.shape)
            eta_pull = np.fft.irfft2(m_eta * m_waves + eta_eta * eta_waves, m.shape)
            drive = gain * (theta.T0 - temperature - equation.hardening * (fractions[-1] - 0.5))
            m, eta = slip(
                m, eta, m + m_frozen + drive - m_pull, eta + eta_frozen - eta_pull, *holds
            )
            fractions.append(m.mean())
        branch = Branch(temperature=path, fraction=np.array(fractions), snapshots=())
        found |= transformation_temperatures(branch, settings.onset_fraction)
    return found
