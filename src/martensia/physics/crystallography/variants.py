"""A martensite cell, and the stretch tensors of its variants in the cubic frame."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from martensia.errors import MartensiaError
from martensia.physics import checks
from martensia.physics.crystallography.cell import cell_deformation
from martensia.physics.theta import Theta

Array = NDArray[np.float64]

CUBIC_ROTATIONS: Array = Rotation.create_group("O").as_matrix().round() + 0.0
# The columns are [100], [011] and [0-11], which become a, b and c of the first variant.
CORRESPONDENCE = np.array([[1.0, 0, 0], [0, 1, -1], [0, 1, 1]])
# Beyond these, an axis is nearer to another direction of B2 than to its own.
AXIS_STRETCH_LIMITS = (0.75, 1.3)

_ROOT2 = math.sqrt(2)
_CELL_AXES = CORRESPONDENCE / np.linalg.norm(CORRESPONDENCE, axis=0)


@dataclass(frozen=True)
class Cell:
    """Lengths in Å and β in degrees. b is the unique axis, and β = 90 is B19.

    a comes from [100] of the B2 parent, b from [011] and c from [0-11].
    """

    a0: float
    a: float
    b: float
    c: float
    beta: float = 90.0

    def __post_init__(self) -> None:
        for name in ("a0", "a", "b", "c"):
            object.__setattr__(self, name, checks.positive(name, getattr(self, name)))
        beta = checks.between("beta", self.beta, 45, 135)
        object.__setattr__(self, "beta", max(beta, 180 - beta))
        low, high = AXIS_STRETCH_LIMITS
        for name, parent in (("a", self.a0), ("b", _ROOT2 * self.a0), ("c", _ROOT2 * self.a0)):
            if not low < (length := getattr(self, name)) / parent < high:
                raise MartensiaError(
                    f"{name} = {length:.4g} is too far from the parent's {parent:.4g}: "
                    "B19 and B19' have a near a0, and b and c near √2 a0"
                )

    @classmethod
    def from_axes(cls, a0: float, *axes: float, beta: float = 90.0) -> Self:
        """Three axes in any order. The middle one is the unique axis, in every usual setting."""
        a, b, c = sorted(checks.positive("an axis", each) for each in axes)
        return cls(a0, a, b, c, beta)

    @classmethod
    def from_theta(cls, theta: Theta) -> Self:
        """The cell that has θ's stretches, with λ2 along b.

        λ1 and λ3 allow no angle beyond `largest_beta`. A θ that asks for more, as separate
        predictions may, gets that angle and keeps its stretches.
        """
        low, middle, high = sorted(theta.stretches)
        if theta.product == "B19":
            beta = 90.0
        elif theta.beta is None:
            raise MartensiaError("θ lacks beta, which a B19' cell needs")
        else:
            beta = min(max(theta.beta, 180 - theta.beta), largest_beta(low, high))
        a, c = edge_stretches(low, high, beta)
        a0, diagonal = theta.a0, _ROOT2 * theta.a0
        return cls(a0, a0 * a, diagonal * middle, diagonal * c, beta)

    @property
    def product(self) -> str:
        return "B19" if self.beta == 90 else "B19'"

    @property
    def stretch(self) -> Array:
        """U = √(FᵀF) of the first variant, in the cubic frame."""
        deformation = cell_deformation(self.a0, self.a, self.b, self.c, self.beta) @ _CELL_AXES.T
        _, stretches, directions = np.linalg.svd(deformation)
        return directions.T @ np.diag(stretches) @ directions

    @property
    def stretches(self) -> Array:
        """λ1 ≤ λ2 ≤ λ3."""
        return np.linalg.eigvalsh(self.stretch).astype(float)

    @property
    def volume_change(self) -> float:
        """det U − 1."""
        return float(self.stretches.prod() - 1)


def edge_stretches(low: float, high: float, beta: float) -> tuple[float, float]:
    """a ≤ c from a² + c² = λ1² + λ3² and a c sin β = λ1 λ3.

    Past `largest_beta` there is no solution, and a = c keeps β and the area.
    """
    cross = 2 * low * high / math.sin(math.radians(beta))
    squares = max(low**2 + high**2, cross)
    total, gap = math.sqrt(squares + cross), math.sqrt(squares - cross)
    return (total - gap) / 2, (total + gap) / 2


def largest_beta(lambda1: float, lambda3: float) -> float:
    """The angle at which a and c are stretched equally, in degrees."""
    sine = min(2 * lambda1 * lambda3 / (lambda1**2 + lambda3**2), 1.0)
    return 180 - math.degrees(math.asin(sine))


def stretch_variants(cell: Cell) -> Array:
    """The distinct Q U Qᵀ over the cube's rotations: (6, 3, 3) for B19, (12, 3, 3) for B19′."""
    first = cell.stretch
    variants = [first]
    for image in CUBIC_ROTATIONS @ first @ CUBIC_ROTATIONS.mT:
        if np.abs(image - variants).max(axis=(1, 2)).min() > 1e-9:
            variants.append(image)
    return np.array(variants)


def random_orientations(count: int, seed: int = 0) -> Array:
    """Uniform rotations (count, 3, 3), each from a grain's cubic frame to the sample's."""
    quaternions = np.random.default_rng(seed).normal(size=(checks.whole("count", count, 1), 4))
    return Rotation.from_quat(quaternions).as_matrix()
