"""The variant model's fields, its time step, and the steps that it can skip."""

import numpy as np

from martensia.physics.apfc import variant_kernel as kernel
from martensia.physics.apfc.driver import stable_time_step
from martensia.physics.apfc.elastic_force import ElasticForce
from martensia.physics.apfc.elasticity import poisson_ratio
from martensia.physics.apfc.results import Snapshot
from martensia.physics.apfc.variant_equation import VariantEquation

# The fields are at rest once no force exceeds its friction by this many kelvin.
_RESTING_FORCE = 2e-3
# Linear elasticity can overshoot to an impossible cell for stretches far beyond any alloy's.
_SMALLEST_SQUARED_EDGE = 0.01


class VariantStepper:
    """Steps the variant model from the parent phase."""

    def __init__(self, equation: VariantEquation) -> None:
        self._equation = equation
        settings = equation.settings
        misfits = equation.misfits()
        gradients = np.array([equation.m_gradient, equation.eta_gradient]) / settings.cell_size**2
        curvatures = 2 * np.array(
            [equation.twin_barrier - settings.barrier, -equation.twin_barrier]
        )
        fastest_wave = 16 / 3 * gradients[0] + float(np.sum(misfits**2, axis=0).max())
        # Hardening and accommodation act on the means alone, which have no other stiffness.
        stiffness = max(fastest_wave, equation.hardening, equation.accommodation, 1e-9)
        stiffness += max(curvatures[0], 0)
        self.time_step = stable_time_step(2 / (equation.mobility * stiffness), settings)

        # The change in a field per step and per kelvin of force.
        self._gain = gain = equation.mobility * self.time_step
        self._elastic = ElasticForce(np.sqrt(gain) * misfits, settings.shape)
        frozen = equation.disorder - settings.barrier, equation.shear_bias
        self._frozen_pushes = (gain * np.stack(frozen)).astype(np.float32)
        kept = 1 - gain * (curvatures + 20 / 6 * gradients)
        # Without twins η is held fast, or it would gather the round-off of the FFT.
        eta_hold = gain * equation.twin_friction if equation.cell.twinned else 1
        frictions = gain * equation.friction, eta_hold
        self._weights = kernel.Weights(
            *map(np.float32, [*kept, *(gain * gradients / 6), *frictions])
        )

        nx, nz = settings.shape
        self._fields, self._spare = np.zeros((2, 2, nx + 2, nz + 2), np.float32)
        self.start_from(np.zeros(settings.shape), np.zeros(settings.shape))

    @property
    def fields(self) -> np.ndarray:
        """m and η, shape (2, nx, nz): a view that holds until the next step."""
        return self._fields[:, 1:-1, 1:-1]

    def start_from(self, m: np.ndarray, eta: np.ndarray) -> None:
        """Set another state, with |η| ≤ m ≤ 1."""
        self.fields[:] = m, eta
        kernel.wrap(self._fields)
        self._means = float(m.mean()), float(eta.mean())
        self._elastic(self._fields)

    def advance(self, temperatures: np.ndarray) -> None:
        if not len(temperatures) or self._rests_between(temperatures.min(), temperatures.max()):
            return
        for temperature in temperatures.tolist():
            self._means = self._try_step(temperature)
            self._fields, self._spare = self._spare, self._fields
            self._elastic(self._fields)

    def fraction(self) -> float:
        return self._means[0]

    def snapshot(self, temperature: float) -> Snapshot:
        equation = self._equation
        m, eta = self.fields.copy()
        strain, through = equation.sheet.strain(
            equation.eigenstrain(m, eta), poisson_ratio(equation.theta)
        )
        normal = np.stack([strain[0], through + equation.cell.normal_strains[1] * m, strain[1]])
        squared_edges = np.maximum(1 + 2 * normal, _SMALLEST_SQUARED_EDGE)
        return Snapshot(
            temperature=temperature,
            fraction=self.fraction(),
            m=m,
            strains=(np.log(squared_edges) / 2).astype(np.float32),
            variant=eta,
            shear=strain[2].astype(np.float32),
        )

    def _try_step(self, temperature: float) -> tuple[float, float]:
        """Write the next state to the spare fields, and return its means."""
        equation = self._equation
        forces = (
            equation.theta.T0 - temperature - equation.hardening * (self._means[0] - 0.5),
            -equation.accommodation * self._means[1],
        )
        uniform = (np.float32(self._gain * force) for force in forces)
        pushes = self._frozen_pushes, self._elastic.values, *uniform
        return kernel.step(self._fields, self._spare, *pushes, self._weights)

    def _rests_between(self, cold: float, hot: float) -> bool:
        """Forces are linear in T, so what rests at two temperatures rests between them."""
        tolerance = np.float32(self._gain * _RESTING_FORCE)
        for temperature in (cold, hot):
            self._try_step(temperature)
            if kernel.count_moved(self._fields, self._spare, tolerance):
                return False
        return True
