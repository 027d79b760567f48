"""Conjugate gradients, preconditioned by the FFT solution for a uniform medium."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from martensia.errors import MartensiaError
from martensia.physics.cell.kernels import advance, turn
from martensia.physics.cell.problem import CellProblem
from martensia.physics.checks import between, whole

TOLERANCE = 1e-6
MAX_ITERATIONS = 5000


@dataclass(frozen=True, eq=False)
class CellSolution:
    """The first index of a field is the load. `residual` and `iterations` are the worst load's."""

    problem: CellProblem
    corrector: np.ndarray
    effective: np.ndarray
    residual: float
    iterations: int

    @property
    def voigt(self) -> np.ndarray:
        return self.problem.voigt

    @property
    def reuss(self) -> np.ndarray:
        return self.problem.reuss

    @cached_property
    def concentration(self) -> np.ndarray:
        """cᵢ = xᵢ + χᵢ at the pixels' lower corners. χ has zero mean."""
        shape, spacing = self.problem.shape, self.problem.spacing
        return self.corrector + np.einsum("i...,i->i...", np.indices(shape), spacing)

    @cached_property
    def gradient(self) -> np.ndarray:
        """[i, j] is the mean of ∂cᵢ/∂xⱼ in each pixel."""
        return self.problem.gradient(self.corrector)


def solve_cell(
    diffusivity: ArrayLike,
    *,
    lengths: Sequence[float] | None = None,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
    guess: ArrayLike | None = None,
) -> CellSolution:
    """Solve a `CellProblem` until its residual is within `tolerance`. `guess` is a corrector."""
    tolerance = between("the tolerance", tolerance, 1e-13, 1)
    max_iterations = whole("the limit on iterations", max_iterations, 1)
    problem = CellProblem(diffusivity, lengths=lengths)
    if guess is None:
        fields, imbalances = np.zeros_like(problem.loads), problem.loads.copy()
    else:
        fields = problem.flattened(guess).copy()
        imbalances = problem.imbalances(fields)
    residual, iterations = _descend(problem, fields, imbalances, tolerance, max_iterations)
    fields -= fields.mean(axis=1, keepdims=True)
    effective = problem.energy(fields, imbalances)
    corrector = fields.reshape(-1, *problem.shape)
    return CellSolution(problem, corrector, effective, residual, iterations)


def _descend(
    problem: CellProblem,
    fields: np.ndarray,
    imbalances: np.ndarray,
    tolerance: float,
    max_iterations: int,
) -> tuple[float, int]:
    """Improve `fields` and `imbalances` in place. Returns the residual and the steps taken."""
    # A rounded direction is still a direction, as long as its response is exact.
    directions, response = np.zeros(fields.shape, np.float32), np.empty_like(fields[0])
    previous = np.full(len(fields), np.inf)
    for iteration in range(max_iterations + 1):
        descents, energies, residuals = problem.descents(imbalances)
        if residuals.max() <= tolerance:
            return float(residuals.max()), iteration
        for axis, direction in enumerate(directions):
            if residuals[axis] > tolerance:
                energy = energies[axis]
                turn(direction, energy / previous[axis], descents[axis])
                curvature = problem.apply(direction, response)
                if curvature > 0:  # Otherwise only rounding is left to descend on.
                    advance(fields[axis], imbalances[axis], energy / curvature, direction, response)
                previous[axis] = energy
    raise MartensiaError(
        f"no convergence: the residual is {residuals.max():.2g} after {max_iterations:,} "
        f"iterations, not {tolerance:g}; allow more iterations, or lower the contrast"
    )
