"""The product's cell in the plane normal to its b axis, and the strains of its two variants."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.crystallography.variants import edge_stretches
from martensia.physics.theta import Theta


@dataclass(frozen=True, kw_only=True)
class VariantCell:
    """The edges along x = [100], y = [011] and z = [0-11] over the parent's, and β in degrees."""

    a: float
    b: float
    c: float
    beta: float

    @classmethod
    def of(cls, theta: Theta) -> Self:
        """b is λ2. β is always θ's, since the rebuilt lattice is to show it."""
        beta = 90.0 if theta.product == "B19" else theta.beta
        if beta is None:
            raise MartensiaError("the variant model needs θ's beta for B19'; stretch does not")
        a, c = edge_stretches(theta.lambda1, theta.lambda3, beta)
        return cls(a=a, b=theta.lambda2, c=c, beta=beta)

    @property
    def twinned(self) -> bool:
        """Whether the two variants differ. At 90° they are one."""
        return self.beta != 90

    @property
    def normal_strains(self) -> np.ndarray:
        """The Green strains xx, yy and zz, which both variants share."""
        return (np.array([self.a, self.b, self.c]) ** 2 - 1) / 2

    @property
    def shear_strain(self) -> float:
        """The Green strain xz of the variant η = +1, which is the acute one."""
        return self.a * self.c * abs(math.sin(math.radians(self.beta - 90))) / 2

    @property
    def habit_normals(self) -> tuple[float, ...]:
        """Degrees from x, in [0, 180), of the planes on which η = +1 fits the parent.

        The line along such a plane keeps its length. η = −1 has their mirror images.
        """
        xx, _, zz = self.normal_strains
        radius = math.hypot((zz - xx) / 2, self.shear_strain)
        if radius <= abs(xx + zz) / 2:
            return ()
        phase = math.atan2(-self.shear_strain, (zz - xx) / 2)
        opening = math.acos(-(xx + zz) / 2 / radius)
        return tuple(math.degrees(phase + sign * opening) / 2 % 180 for sign in (1, -1))

    @property
    def largest_strain(self) -> float:
        """The largest magnitude of a principal Green strain in the plane."""
        xx, _, zz = self.normal_strains
        return abs(xx + zz) / 2 + math.hypot((xx - zz) / 2, self.shear_strain)
