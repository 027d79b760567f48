"""The crystallography of an alloy, a θ or a measured cell, with what it rests on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from martensia.alloys.tokens import Basis
from martensia.datasets.dataset import STRETCHES
from martensia.errors import MartensiaError
from martensia.physics.crystallography.analysis import Crystallography
from martensia.physics.crystallography.variants import Cell
from martensia.physics.theta import Theta
from martensia.workflows.models import ModelSet, describe_pin, load_models
from martensia.workflows.theta import half_width_of, is_synthetic, predict_theta, require_blind
from martensia.workspace import Workspace

_LATTICE = ["a0", *STRETCHES, "product", "beta"]


@dataclass(frozen=True)
class Crystal:
    """`theta` is None for a measured cell."""

    geometry: Crystallography
    theta: Theta | None = None

    @property
    def notes(self) -> list[str]:
        """Which models gave the cell, and how well they know λ2."""
        if not (theta := self.theta):
            return []
        origins: dict[str, list[str]] = {}
        for name in _LATTICE:
            if name in theta.sources:
                origins.setdefault(describe_pin(theta.sources[name]), []).append(name)
        sources = "; ".join(f"{', '.join(names)} ({it})" for it, names in origins.items())
        notes = [f"The cell follows from {sources or 'θ'}, with λ2 along b."]
        if spread := half_width_of(theta, "lambda2"):
            verdict = "includes" if abs(theta.lambda2 - 1) <= spread else "excludes"
            notes.append(f"λ2 is known to ± {spread:.4f} (90%), which {verdict} 1.")
        return notes

    @property
    def warnings(self) -> list[str]:
        if not (theta := self.theta):
            return []
        warnings, beta = [], self.geometry.cell.beta
        if "domain" in theta.sources:
            warnings.append(f"Outside the models' domain: {theta.sources['domain'].get('note')}.")
        if theta.product == "B19'" and theta.beta and abs(theta.beta - 90) > beta - 90 + 1e-9:
            warnings.append(
                f"λ1 and λ3 allow no β of {theta.beta:.2f}°. The cell has their limit, {beta:.2f}°."
            )
        return warnings

    def to_dict(self) -> dict[str, Any]:
        record = self.geometry.to_dict() | {"notes": self.warnings + self.notes}
        if self.theta:
            record |= {"synthetic": is_synthetic(self.theta), "theta": self.theta.to_dict()}
        return record


def crystal(
    alloy: str | Theta | Cell | Sequence[float],
    *,
    blind: bool = False,
    basis: Basis | None = None,
    track: bool = True,
    report: bool = True,
    workspace: Workspace | None = None,
) -> Crystal:
    """Variants, twins, habit planes and recoverable strain. The page goes to `results/`.

    Numbers are a measured cell: a0, three axes in any order, and β unless it is 90°.
    """
    workspace, models = workspace or Workspace(), None
    if isinstance(alloy, str):
        models = load_models(workspace, blind=blind)
        alloy = predict_theta(models, alloy, basis)
    if isinstance(alloy, Theta):
        if blind:
            require_blind(alloy)
        result = Crystal(Crystallography.of(Cell.from_theta(alloy)), alloy)
    else:
        result = Crystal(Crystallography.of(alloy if isinstance(alloy, Cell) else _cell(alloy)))
    if report:
        _publish(result, models, workspace, track=track)
    return result


def _cell(numbers: Sequence[float]) -> Cell:
    if len(numbers) not in (4, 5):
        raise MartensiaError(
            f"a cell is a0, a, b, c and, unless it is 90°, β: 4 or 5 numbers, not {len(numbers)}"
        )
    a0, a, b, c, beta, *_ = *numbers, 90.0
    return Cell.from_axes(a0, a, b, c, beta=beta)


def _publish(
    result: Crystal, models: ModelSet | None, workspace: Workspace, *, track: bool
) -> None:
    from martensia.reports import crystal_tables as tables
    from martensia.reports.crystal import add_crystal
    from martensia.reports.page import Page, file_name
    from martensia.workflows.pages import publish

    theta, cell, record = result.theta, asdict(result.geometry.cell), result.geometry.to_dict()
    alloy = theta.alloy if theta else None
    page = Page(
        f"Crystallography of {alloy or ('a given θ' if theta else 'a measured cell')}",
        tables.cell_in_words(record),
        synthetic=bool(theta and is_synthetic(theta)),
    )
    add_crystal(page, result.geometry, result.notes, result.warnings)
    subject = alloy or "-".join(f"{each:.5g}" for each in cell.values())
    figures = ("lambda2_minus_1", "volume_change", "habit_plane_count")
    listed = {"twins": tables.twin_table(record), "habit_planes": tables.habit_table(record)}
    publish(
        page,
        file_name("blind-crystal" if models and models.blind else "crystal", subject),
        workspace,
        track=track,
        params={"alloy": alloy} | cell,
        tables={name: table for name, table in listed.items() if len(table)},
        metrics={name: record[name] for name in figures},
        models=models,
    )
