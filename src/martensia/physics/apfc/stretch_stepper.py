"""The stretch model's fields, and the choice of its time step."""

import math

import numpy as np

from martensia.physics.apfc import stretch_kernel as kernel
from martensia.physics.apfc.driver import stable_time_step
from martensia.physics.apfc.results import Snapshot
from martensia.physics.apfc.stretch_equation import StretchEquation


class StretchStepper:
    """Steps the stretch model from the unstrained parent, at temperatures within `span`.

    The three strains obey one linear equation and start at zero, so εᵢ = u εᵢ* holds exactly
    for a single field u. `m` and `u` may be written in place to set another starting state.
    """

    def __init__(self, equation: StretchEquation, span: tuple[float, float]) -> None:
        settings = equation.settings
        self.time_step = _time_step(equation, span)
        nx, self._nz = settings.shape
        self._storage = [kernel.padded_zeros(rows, self._nz) for rows in (nx, nx, nx, 1, 1)]
        self.m, self.u, gain_at_T0 = (kernel.interior(each, self._nz) for each in self._storage[:3])
        self._eigenstrains = equation.eigenstrains.astype(np.float32)
        self._T0 = equation.theta.T0
        # A stream of its own: the noise is the same whether or not the disorder was drawn.
        self._noise_keys = np.random.PCG64(settings.seed).jumped()

        m_step = settings.mobility * self.time_step
        u_step = settings.strain_mobility * self.time_step
        area = settings.cell_size**2
        self._gain_per_kelvin = -6 * m_step * equation.slope
        gain_at_T0[:] = -m_step * (2 * settings.barrier + 6 * equation.driving_force(self._T0))
        self._weights = kernel.pack_weights(
            well=4 * m_step * settings.barrier,
            m_pull=m_step * equation.coupling,
            u_pull=u_step * equation.stiffness,
            m_spread=m_step * settings.gradient_energy / area,
            u_spread=u_step * settings.strain_gradient_energy / area,
            kick_deviation=settings.noise * math.sqrt(self.time_step / area),
        )

    def advance(self, temperatures: np.ndarray) -> None:
        gains = self._gain_per_kelvin * (temperatures - self._T0)
        keys = self._noise_keys.random_raw(len(gains))
        m, u, gain_at_T0, m_recent, u_recent = self._storage
        kernel.advance(m, u, gain_at_T0, m_recent, u_recent, self._nz, gains, keys, self._weights)

    def fraction(self) -> float:
        return min(max(kernel.mean(self._storage[0], self._nz), 0.0), 1.0)

    def snapshot(self, temperature: float) -> Snapshot:
        return Snapshot(
            temperature=temperature,
            fraction=self.fraction(),
            m=self.m.clip(0, 1),  # The latest kick is not clipped until the next step.
            strains=np.multiply.outer(self._eigenstrains, self.u),
        )


def _time_step(equation: StretchEquation, span: tuple[float, float]) -> float:
    settings = equation.settings
    diffusivity = max(
        settings.mobility * settings.gradient_energy,
        settings.strain_mobility * settings.strain_gradient_energy,
    )
    # The parts of a step are applied in turn, so each needs only to be stable by itself.
    rates = [4 * diffusivity / settings.cell_size**2, *map(equation.fastest_local_rate, span)]
    return stable_time_step(2 / max(rates), settings)
