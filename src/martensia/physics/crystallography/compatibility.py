"""Twins and habit planes: the interfaces that cost no stress (Ball and James's equations)."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from martensia.physics.crystallography.variants import CUBIC_ROTATIONS, Array

_IDENTITY = np.eye(3)
_TOLERANCE = 1e-9
_HALF_TURNS = CUBIC_ROTATIONS[np.trace(CUBIC_ROTATIONS, axis1=1, axis2=2) == -1]
_KINDS = {(True, True): "compound", (True, False): "type I", (False, True): "type II"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Twin:
    """Q Uⱼ − Uᵢ = a ⊗ n. Vectors are in the cubic frame of the parent.

    Attributes:
        pair: The variants (i, j).
        stretch: Uᵢ.
        jump, normal: a, and the unit normal n of the twin plane.
        kind: "type I", "type II", "compound", or "other" if no half turn relates the pair.
    """

    pair: tuple[int, int]
    stretch: Array
    jump: Array
    normal: Array
    kind: str

    @property
    def direction(self) -> Array:
        """The unit vector of the parent that becomes the shear direction η1."""
        return _unit(np.linalg.solve(self.stretch, self.jump))

    @property
    def shear(self) -> float:
        plane = np.linalg.solve(self.stretch, self.normal)
        return float(np.linalg.norm(self.jump) * np.linalg.norm(plane))

    def laminate(self, fraction: float) -> Array:
        """The mean deformation, with this fraction of variant j."""
        return self.stretch + fraction * np.outer(self.jump, self.normal)

    def cofactor_conditions(self) -> tuple[float, float]:
        """a · U cof(U² − I) n, and tr U² − det U² − |a|²/4 − 2.

        If λ2 = 1, the first is 0 and the second is not negative, then every fraction of this twin
        fits the parent.
        """
        square = self.stretch @ self.stretch
        rows = square - _IDENTITY
        cofactor = np.cross(rows[[1, 2, 0]], rows[[2, 0, 1]])
        second = self.jump @ self.stretch @ cofactor @ self.normal
        third = np.trace(square) - np.linalg.det(square) - self.jump @ self.jump / 4 - 2
        return float(second), float(third)


@dataclass(frozen=True, kw_only=True, eq=False)
class HabitPlane:
    """R (Uᵢ + f a ⊗ n) − I = b ⊗ m.

    Attributes:
        variant: i.
        twin: None where λ2 = 1, and one variant fits the parent alone.
        fraction: f, the share of the minor variant.
        shape_strain, normal: b, and the unit normal m.
    """

    variant: int
    twin: Twin | None
    fraction: float
    shape_strain: Array
    normal: Array

    @property
    def deformation(self) -> Array:
        return _IDENTITY + np.outer(self.shape_strain, self.normal)


def rank_one_connections(deformed: Array, reference: Array) -> list[tuple[Array, Array]]:
    """Both (a, n) with Q `deformed` − `reference` = a ⊗ n and |n| = 1, or none."""
    relative = deformed @ np.linalg.inv(reference)
    (low, middle, high), vectors = np.linalg.eigh(relative.T @ relative)
    if abs(middle - 1) > _TOLERANCE or high - low < _TOLERANCE:
        return []
    shrunk = np.sqrt(max(1 - low, 0) / (high - low)) * vectors[:, 0]
    grown = np.sqrt(max(high - 1, 0) / (high - low)) * vectors[:, 2]
    solutions = []
    for sign in (1, -1):
        jump = np.sqrt(high) * shrunk + sign * np.sqrt(low) * grown
        normal = (np.sqrt(high) - np.sqrt(low)) * reference.T @ (sign * grown - shrunk)
        solutions.append((jump * np.linalg.norm(normal), _unit(normal)))
    return solutions


def twins(variants: Array) -> list[Twin]:
    """Two for each ordered pair of variants that can meet."""
    found = []
    for i, j in permutations(range(len(variants)), 2):
        images = _HALF_TURNS @ variants[i] @ _HALF_TURNS
        turns = _HALF_TURNS[np.abs(images - variants[j]).max(axis=(1, 2)) < _TOLERANCE]
        for jump, normal in rank_one_connections(variants[j], variants[i]):
            direction = _unit(np.linalg.solve(variants[i], jump))
            kind = _KINDS.get((_is_axis(normal, turns), _is_axis(direction, turns)), "other")
            found.append(
                Twin(pair=(i, j), stretch=variants[i], jump=jump, normal=normal, kind=kind)
            )
    return found


def habit_planes(variants: Array, systems: list[Twin]) -> list[HabitPlane]:
    """Every plane on which the parent meets a laminate of `systems`, or a variant if λ2 = 1."""

    def planes(variant: int, twin: Twin | None, fraction: float) -> list[HabitPlane]:
        mean = twin.laminate(fraction) if twin else variants[variant]
        return [
            HabitPlane(variant=variant, twin=twin, fraction=fraction, shape_strain=b, normal=m)
            for b, m in rank_one_connections(mean, _IDENTITY)
        ]

    untwinned = [plane for index in range(len(variants)) for plane in planes(index, None, 0.0)]
    return untwinned or [
        plane
        for twin in systems
        if (fraction := _fitting_fraction(twin)) is not None
        for plane in planes(twin.pair[0], twin, fraction)
    ]


def _fitting_fraction(twin: Twin) -> float | None:
    """det(FᵀF − I) is a parabola in the fraction, symmetric about ½. This is its lower root."""
    end, middle = (np.linalg.det(f.T @ f - _IDENTITY) for f in map(twin.laminate, (0, 0.5)))
    if end * middle > 0 or end == middle:
        return None
    return float(1 - np.sqrt(middle / (middle - end))) / 2


def _is_axis(vector: Array, half_turns: Array) -> bool:
    return bool((np.abs(half_turns @ vector - vector).max(axis=1) < 1e-6).any())


def _unit(vector: np.ndarray) -> Array:
    return vector / np.linalg.norm(vector)
