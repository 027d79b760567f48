"""All that follows from one cell, with the solutions that symmetry relates gathered in families."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self, TypeVar

import numpy as np

from martensia.physics.crystallography.compatibility import HabitPlane, Twin, habit_planes, twins
from martensia.physics.crystallography.recoverable import sachs_strain, strain_along, taylor_strain
from martensia.physics.crystallography.variants import CORRESPONDENCE, Array, Cell, stretch_variants

DIRECTIONS = {"[001]": (0, 0, 1), "[011]": (0, 1, 1), "[111]": (1, 1, 1)}

Solution = TypeVar("Solution")
_SENSES = ("tension", "compression")


@dataclass(frozen=True, eq=False)
class Crystallography:
    """`twins` and `habit_planes` hold every solution. Those of the first variant come first."""

    cell: Cell
    variants: Array
    twins: list[Twin]
    habit_planes: list[HabitPlane]

    @classmethod
    def of(cls, cell: Cell) -> Self:
        variants = stretch_variants(cell)
        systems = twins(variants)
        return cls(cell, variants, systems, habit_planes(variants, systems))

    def twin_families(self) -> list[list[Twin]]:
        families = _families(self.twins, _twin_invariants)
        return sorted(families, key=lambda it: (round(it[0].shear, 6), it[0].kind))

    def habit_families(self) -> list[tuple[int | None, list[HabitPlane]]]:
        """Each with the number of its twin family, from 1, or None if it needs no twin."""
        numbers: dict[Twin | None, int] = {
            twin: number for number, it in enumerate(self.twin_families(), 1) for twin in it
        }
        families = _families(
            self.habit_planes, lambda it: [numbers.get(it.twin, 0), *cubic_form(it.normal)]
        )
        numbered = [(numbers.get(family[0].twin), family) for family in families]
        return sorted(numbered, key=lambda it: (it[0] or 0, -cubic_form(it[1][0].normal)[0]))

    def recoverable_strain(self) -> dict[str, dict[str, float | None]]:
        """As fractions. `*_twinned` is for a single plate, before its twins are moved out."""
        plates = np.array([plane.deformation for plane in self.habit_planes])

        def row(measure: Callable[[Array], Any], *, twinned: bool = True) -> dict[str, Any]:
            plate = map(float, measure(plates)) if twinned and len(plates) else (None, None)
            names = [*_SENSES, *(f"{sense}_twinned" for sense in _SENSES)]
            return dict(zip(names, [*map(float, measure(self.variants)), *plate], strict=True))

        def along(direction: Sequence[float]) -> dict[str, Any]:
            return row(lambda deformations: strain_along(deformations, direction))

        return {name: along(direction) for name, direction in DIRECTIONS.items()} | {
            "sachs": row(sachs_strain),
            "taylor": row(taylor_strain, twinned=False),
        }

    def to_dict(self) -> dict[str, Any]:
        cell = self.cell
        low, middle, high = cell.stretches.tolist()
        return {
            "product": cell.product,
            "cell": asdict(cell),
            "lambda1": low,
            "lambda2": middle,
            "lambda3": high,
            "lambda2_minus_1": middle - 1,
            "volume_change": cell.volume_change,
            "variant_count": len(self.variants),
            "habit_plane_count": len(self.habit_planes),
            "twin_systems": [_twin_record(*it) for it in enumerate(self.twin_families(), 1)],
            "habit_planes": [_habit_record(*it) for it in self.habit_families()],
            "recoverable_strain": self.recoverable_strain(),
            "variants": self.variants.tolist(),
        }


def cubic_form(vector: Array) -> list[float]:
    """The one of a vector's cubic equivalents that has h ≥ k ≥ l ≥ 0."""
    return sorted(np.abs(vector).tolist(), reverse=True)


def _twin_record(number: int, family: list[Twin]) -> dict[str, Any]:
    twin = family[0]
    second, third = twin.cofactor_conditions()
    return {
        "number": number,
        "kind": twin.kind,
        "plane": _indices(twin.normal @ CORRESPONDENCE),
        "direction": _indices(np.linalg.solve(CORRESPONDENCE, twin.direction)),
        "parent_plane": _indices(twin.normal),
        "parent_direction": _indices(twin.direction),
        "shear": twin.shear,
        "count": len(family) // 2,  # (i, j) and (j, i) are one interface
        "cofactor2": second,
        "cofactor3": third,
    }


def _habit_record(twin_number: int | None, family: list[HabitPlane]) -> dict[str, Any]:
    plane = family[0]
    return {
        "twin_system": twin_number,
        "twin_fraction": plane.fraction,
        "normal": cubic_form(plane.normal),
        "shape_strain": float(np.linalg.norm(plane.shape_strain)),
        "count": len(family),
    }


def _indices(vector: Array) -> list[float]:
    """Scaled so that the largest index is ±1, and the first that is not 0 is positive."""
    scaled = (vector / np.abs(vector).max()).round(9)
    return (scaled * np.sign(scaled[scaled != 0][0]) + 0.0).tolist()


def _twin_invariants(twin: Twin) -> list[float]:
    return [twin.shear, *cubic_form(twin.normal), *cubic_form(twin.direction)]


def _families(
    solutions: list[Solution], invariants: Callable[[Solution], list[float]]
) -> list[list[Solution]]:
    values = np.array([invariants(each) for each in solutions])
    families: dict[int, list[Solution]] = {}
    for solution, value in zip(solutions, values, strict=True):
        first_alike = int(np.argmax(np.abs(values - value).max(axis=1) < 1e-6))
        families.setdefault(first_alike, []).append(solution)
    return list(families.values())
