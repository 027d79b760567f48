"""The stretch model's fields, and the choice of its time step."""

import math

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.apfc import stretch_kernel
from martensia.physics.apfc.results import Snapshot
from martensia.physics.apfc.stretch_equation import StretchEquation

_LARGEST_AUTOMATIC_STEP = 0.1
_STABILITY_HEADROOM = 0.8
_CACHE_LINE = 64


class StretchStepper:
    """Steps the stretch model from the unstrained parent, at temperatures within `span`.

    The three strains obey one linear equation and start at zero, so εᵢ = u εᵢ* holds exactly
    for a single field u. `m` and `u` may be written in place to set another starting state.
    """

    def __init__(self, equation: StretchEquation, span: tuple[float, float]) -> None:
        settings = equation.settings
        self.time_step = _time_step(equation, span)
        self.m = _aligned_zeros(settings.shape)
        self.u = _aligned_zeros(settings.shape)
        self._eigenstrains = equation.eigenstrains.astype(np.float32)
        self._T0 = equation.theta.T0
        self._scratch = _aligned_zeros(stretch_kernel.scratch_shape(settings.shape[1]))
        # A stream of its own: the noise is the same whether or not the disorder was drawn.
        self._noise_keys = np.random.PCG64(settings.seed).jumped()

        m_step = settings.mobility * self.time_step
        u_step = settings.strain_mobility * self.time_step
        area = settings.cell_size**2
        self._gain_per_kelvin = -6 * m_step * equation.slope
        self._gain_at_T0 = _aligned_zeros(settings.shape)
        self._gain_at_T0[:] = -m_step * (
            2 * settings.barrier + 6 * equation.driving_force(self._T0)
        )
        self._weights = stretch_kernel.pack_weights(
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
        stretch_kernel.advance(
            self.m, self.u, self._gain_at_T0, gains, keys, self._weights, self._scratch
        )

    def fraction(self) -> float:
        return stretch_kernel.mean(self.m)

    def snapshot(self, temperature: float) -> Snapshot:
        return Snapshot(
            temperature=temperature,
            fraction=self.fraction(),
            m=self.m.copy(),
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
    limit = 2 / max(rates)
    if settings.time_step is None:
        return min(_LARGEST_AUTOMATIC_STEP, _STABILITY_HEADROOM * limit)
    if settings.time_step > limit:
        raise MartensiaError(
            f"time_step {settings.time_step:g} is unstable: the limit for this θ and these "
            f"settings is {limit:.3g}; leave it unset to have it chosen"
        )
    return settings.time_step


def _aligned_zeros(shape: tuple[int, int]) -> np.ndarray:
    """float32 zeros that start on a cache line, so that vector loads do not straddle two."""
    size = 4 * math.prod(shape)
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(np.float32).reshape(shape)
