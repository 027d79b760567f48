"""Score the current models on a sheet of measurements, without training on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from martensia.alloys.tokens import Basis
from martensia.alloys.treatment import ANNEAL, TREATMENT
from martensia.datasets.curation import with_derived
from martensia.datasets.dataset import STRETCHES, TEMPERATURES, Dataset
from martensia.datasets.holdout import Holdout
from martensia.reports.evaluation import NEW, TRAINED, evaluation_page
from martensia.reports.page import file_name
from martensia.workflows.measured_sheet import Source, read_measurements, unit_slips
from martensia.workflows.models import ModelSet, Served, load_models
from martensia.workflows.pages import publish
from martensia.workflows.properties import predict_properties, treated_models
from martensia.workspace import Workspace

_COMPARED = [*TEMPERATURES, "T0", "H", "width", "latent_heat", "a0", *STRETCHES, "beta"]
_ERROR_COLUMNS = [
    *("line", "alloy", "quantity", "measured", "predicted", "lo", "hi", "error", "covered"),
    *("compositions", "treatment", "in_domain"),
]
_LISTED_LINES = 20


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`errors` has a row for each measurement, and `error` is predicted − measured.

    `summary` has one for each quantity, with `compositions` that are new apart from those in
    training. `notes` say which sound rows were not compared, and `problems` which were not sound.
    """

    errors: pd.DataFrame
    summary: pd.DataFrame
    problems: pd.DataFrame
    notes: list[str]
    understood: list[str]
    models: str
    page: Path | None = None


def evaluate(
    source: Source,
    *,
    blind: bool = False,
    basis: Basis | None = None,
    units: Mapping[str, str] | None = None,
    sheet: str | None = None,
    report: bool = True,
    track: bool = True,
    workspace: Workspace | None = None,
) -> Evaluation:
    """A row with an anneal is predicted in that state. Values are in K, Å, degrees and J/g."""
    workspace = workspace or Workspace()
    measured = read_measurements(source, basis=basis, units=units, sheet=sheet)
    models = load_models(workspace, blind=blind)
    rows = measured.data.records
    unloaded = measured.data.take(rows.stress == 0)
    errors = _errors(unloaded, models, workspace)
    unpredicted = errors.predicted.isna()
    remarks = {
        "under load, so not compared with predictions for zero stress": rows.line[rows.stress != 0],
        "no transformation, so no temperature to compare": rows.line[rows.no_transformation],
        "no prediction, since an element lacks tabulated properties": errors.line[unpredicted],
        "half an anneal, so predicted as typical": rows.line[rows[ANNEAL].count(axis=1) == 1],
        "compared, though °C and K may be swapped": unit_slips(unloaded, models).line,
    }
    notes = [f"{remark}: {_listed(lines)}" for remark, lines in remarks.items() if len(lines)]
    errors = errors[~unpredicted].sort_values("line", kind="stable", ignore_index=True)
    summary, about = _summary(errors), models.describe()
    result = Evaluation(errors, summary, measured.problems, notes, measured.understood, about)
    if errors.empty or not report:
        return result
    written = publish(
        evaluation_page(measured.name, about, errors, summary, measured.problems, notes),
        file_name("evaluation" + "-blind" * blind, measured.name),
        workspace,
        track=track,
        params={"sheet": measured.name, "blind": blind},
        tables={"errors": errors, "summary": summary},
        metrics={
            f"{row['quantity']}_{name}" + "_in_training" * (row["compositions"] != NEW): row[name]
            for row in summary.to_dict("records")
            for name in ("rows", "mae", "bias", "coverage")
        },
        models=models,
    )
    return replace(result, page=written)


def _errors(data: Dataset, models: ModelSet, workspace: Workspace) -> pd.DataFrame:
    if not data:
        return pd.DataFrame(columns=_ERROR_COLUMNS)
    rows = with_derived(data.records)
    predicted = predict_properties(models, data.fractions, rows[TREATMENT])
    names = [name for name in _COMPARED if name in predicted and rows[name].notna().any()]
    targets = {name: "T0" if name in TEMPERATURES else name for name in names}
    seen = {it: _trained_on(data, models.served[it], workspace) for it in set(targets.values())}
    for target, model in treated_models(models).items():
        if target in seen:
            treated = _trained_on(data, models.served[model.target], workspace)
            seen[target] = np.where(predicted.treatment == "typical", seen[target], treated)
    parts = [
        predicted[["treatment", "in_domain"]].assign(
            line=rows.line,
            alloy=data.alloys,
            quantity=name,
            measured=rows[name],
            predicted=predicted[name],
            lo=predicted[f"{name}_lo"],
            hi=predicted[f"{name}_hi"],
            compositions=np.where(seen[target], TRAINED, NEW),
        )
        for name, target in targets.items()
    ]
    if not parts:
        return pd.DataFrame(columns=_ERROR_COLUMNS)
    errors = pd.concat(parts).dropna(subset="measured")
    return errors.assign(
        error=errors.predicted - errors.measured,
        covered=errors.measured.between(errors.lo, errors.hi),
    )[_ERROR_COLUMNS]


def _trained_on(data: Dataset, served: Served, workspace: Workspace) -> NDArray[np.bool_]:
    """A model records its scored compositions. Partly measured ones are only in the tables."""
    model, path = served.model, workspace.curated() / f"{served.model.table}.csv"
    known = set(Dataset(model.domain.frame, pd.DataFrame()).alloys)
    if path.exists() and any(recipe.rows == "all" for recipe in model.recipes):
        table = Dataset.load(path)
        unseen = table.imported
        if unseen.any():
            unseen &= ~np.isin(table.records.source, _imports_behind(served, workspace))
        unseen |= Holdout(**model.holdout).covers(table.fractions) & model.blind
        learned = TEMPERATURES if model.target == "T0" else [model.target]
        unseen |= table.records.reindex(columns=learned).isna().all(axis=1).to_numpy()
        known.update(table.alloys[~unseen])
    return np.isin(data.alloys, list(known))


def _imports_behind(served: Served, workspace: Workspace) -> list[str]:
    if served.pin["origin"] == "shipped":
        return []
    from martensia.tracking.registry import Registry
    from martensia.tracking.runs import Tracker

    version = Registry(Tracker(workspace)).version(served.pin["name"], served.pin["version"])
    return version.tags.get("imports", "").split()


def _summary(errors: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (kind, name, len(error), error.abs().mean(), error.mean(), chosen.covered.mean())
        for kind in (NEW, TRAINED)
        for name in _COMPARED
        if len(chosen := errors[(errors.compositions == kind) & (errors.quantity == name)])
        for error in [chosen.error]
    ]
    columns = ["compositions", "quantity", "rows", "mae", "bias", "coverage"]
    return pd.DataFrame(rows, columns=columns)


def _listed(lines: pd.Series) -> str:
    numbers = sorted(set(lines))
    shown, left = ", ".join(map(str, numbers[:_LISTED_LINES])), len(numbers) - _LISTED_LINES
    return f"line{'s' * (len(numbers) > 1)} {shown}" + f" and {left} more" * (left > 0)
