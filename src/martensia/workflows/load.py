"""An alloy's loops under load, tracked and drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from martensia.physics.shape_memory.polycrystal import History
from martensia.physics.theta import Theta
from martensia.workflows.load_curves import (
    MINOR_SHARES,
    STRESSES,
    Curves,
    compare,
    plan,
    run_programme,
)
from martensia.workflows.load_ensemble import run_ensemble
from martensia.workflows.load_material import AlloyMaterial, build_material
from martensia.workflows.pages import publish
from martensia.workflows.parallel import say
from martensia.workflows.theta import is_synthetic
from martensia.workspace import Workspace

# Misses of a fit beyond these, in K and % strain, are pointed out.
_POOR_FIT = {"M50_error": 8.0, "A50_error": 8.0, "strain_error": 0.4}


@dataclass(frozen=True, kw_only=True, eq=False)
class LoadResponse:
    """`fit` compares the model with the loops it was calibrated on. `bands` are an ensemble's."""

    material: AlloyMaterial
    curves: Curves
    fit: pd.DataFrame
    bands: dict[str, list[pd.DataFrame]]
    notes: list[str]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those that have rows, in K, MPa, % strain, J/cm³ and J/g."""
        tables = self.curves.tables | {"fit": self.fit}
        return {name: table for name, table in tables.items() if len(table)}

    def to_dict(self) -> dict[str, Any]:
        """A value that does not exist, such as the slope with no load, is left out."""
        material, calibration = self.material.polycrystal, self.material.calibration
        record: dict[str, Any] = {
            name: [row.dropna().to_dict() for _, row in table.iterrows()]
            for name, table in self.tables.items()
        }
        for kind, histories in self.curves.histories.items():
            for row, history in zip(record.get(kind, []), histories, strict=True):
                row["curve"] = _as_frame(history).to_dict("list")
        for kind, bands in self.bands.items():
            for row, band in zip(record[kind], bands, strict=True):
                row["band"] = band.to_dict("list")
        return record | {
            "constants": self.material.describe().value.to_dict(),
            "calibration": calibration and calibration.to_dict(),
            "notes": self.notes,
            "synthetic": is_synthetic(material.theta),
            "theta": material.theta.to_dict(),
        }


def under_load(
    alloy: str | Theta,
    stresses: Sequence[float] | None = None,
    *,
    minor: Sequence[float] = MINOR_SHARES,
    temperature: float | None = None,
    peak: float | None = None,
    ensemble: int | None = None,
    seed: int = 0,
    save_calibration: str | Path | None = None,
    track: bool = True,
    report: bool = True,
    workspace: Workspace | None = None,
    **options: Any,
) -> LoadResponse:
    """Loops at constant `stresses` in MPa, minor loops, and superelastic loops.

    The other `options` are those of `build_material`, such as `blind` and `calibrate`. The page
    goes to `results/`.
    """
    workspace = workspace or Workspace()
    built = build_material(alloy, seed=seed, workspace=workspace, **options)
    material = built.polycrystal
    if built.models:
        say(built.models.describe())
    if stresses is None:
        stresses = sorted({round(loop.stress, 1) for loop in built.measured}) or STRESSES
    programme = plan(material, stresses, minor, temperature, peak)
    curves, bands = run_programme(material, programme), {}
    if ensemble is not None:
        spread = run_ensemble(material, programme, curves, ensemble, seed)
        curves, bands = spread.curves, spread.bands
    fit = compare(material, built.measured)
    notes = built.notes + _cautions(curves, fit, banded=bool(bands))
    for note in notes:
        say(note)
    if save_calibration is not None:
        built.save_calibration(save_calibration)
        say(f"the calibration is at {save_calibration}")
    response = LoadResponse(material=built, curves=curves, fit=fit, bands=bands, notes=notes)
    if report:
        _publish(response, workspace, track, {"ensemble": ensemble, "seed": seed} | vars(programme))
    return response


def _cautions(curves: Curves, fit: pd.DataFrame, *, banded: bool) -> list[str]:
    notes = []
    if curves.superelastic.fraction_left.any():
        notes.append("below Af martensite stays after unloading, but the model leaves no strain")
    if any(history.fraction.max() < 1 for history in curves.histories["isobaric"]):
        notes.append("the transformation does not finish above 0 K")
    if len(fit) and (fit[list(_POOR_FIT)].abs() > pd.Series(_POOR_FIT)).any(axis=None):
        notes.append("the calibration fits its loops poorly: check their units and stresses")
    if banded:
        notes.append(
            "the bands cover θ's intervals and the choice of grains, and not the error of the "
            "model, of its constants of strain or of a calibration"
        )
    return notes


def _as_frame(history: History) -> pd.DataFrame:
    return pd.DataFrame(vars(history)).assign(strain=100 * history.strain)


def _publish(
    response: LoadResponse, workspace: Workspace, track: bool, params: dict[str, Any]
) -> None:
    from martensia.reports.load import LoadView, load_page
    from martensia.reports.page import file_name

    built, histories = response.material, response.curves.histories
    theta, described = built.polycrystal.theta, built.describe()
    blind = bool(built.models and built.models.blind)
    view = LoadView(
        alloy=theta.alloy or "a given θ",
        origin=built.models.describe() if built.models else "θ as given",
        synthetic=is_synthetic(theta),
        tables=response.tables,
        histories=histories,
        bands=response.bands,
        measured=built.measured,
        described=described,
        notes=response.notes,
    )
    points = {(k, n): _as_frame(it) for k in histories for n, it in enumerate(histories[k], 1)}
    curves = pd.concat(points, names=["kind", "loop"]).reset_index(["kind", "loop"])
    kind = "blind-" * blind + "calibrated-" * bool(built.calibration) + "load"
    publish(
        load_page(view),
        file_name(kind, theta.alloy or "theta"),
        workspace,
        track=track,
        params=params | {"alloy": theta.alloy, "calibrated": bool(built.calibration)},
        tables=response.tables | {"curves": curves},
        metrics=described.value.drop("product").to_dict(),
        models=built.models,
    )
