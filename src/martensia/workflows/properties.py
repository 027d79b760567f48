"""From compositions to every property, with intervals and a domain check. Frames in, frames out."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from martensia.alloys.sublattice import site_share
from martensia.datasets.dataset import TEMPERATURES
from martensia.surrogates.model import Model
from martensia.surrogates.predictors import Array
from martensia.surrogates.surrogate import Alloys
from martensia.validation.domain import Placement
from martensia.workflows.models import ModelSet

STRETCHES = ["lambda1", "lambda2", "lambda3"]
THETA = ["T0", "H", "a0", *STRETCHES, "product", "K", "G", "width", "beta", "latent_heat"]
# Each temperature is T0 + these multiples of H and of the width.
_OFFSETS = {"Ms": (-0.5, 0.5), "Mf": (-0.5, -0.5), "As": (0.5, -0.5), "Af": (0.5, 0.5)}
# A B2 crystal has two sites of equal number. Measured alloys reach from 37 to 55 at.% on Ni's.
_B2_SITE_SHARE = (0.35, 0.65)
_ROWS_PER_CHUNK = 10_000


def predict_properties(models: ModelSet, fractions: pd.DataFrame) -> pd.DataFrame:
    """Columns: each target with `_lo` and `_hi`, Ms to Af likewise, `in_domain`, `domain_note`."""
    starts = range(0, max(len(fractions), 1), _ROWS_PER_CHUNK)
    chunks = [_predict(models, fractions.iloc[at : at + _ROWS_PER_CHUNK]) for at in starts]
    return pd.concat(chunks, ignore_index=True)


def _predict(models: ModelSet, fractions: pd.DataFrame) -> pd.DataFrame:
    alloys = Alloys(fractions.loc[:, fractions.any()] if fractions.any(axis=None) else fractions)
    targets = sorted(models.served, key=lambda name: [*THETA, name].index(name))
    values = {name: models[name].predict(alloys) for name in targets}
    placements = _place(models, alloys.fractions)
    half_widths = {
        name: intervals.half_width(placements[name].distance, placements[name].known_system)
        for name in targets
        if (intervals := models[name].intervals)
    }
    _make_consistent(values, half_widths)

    columns: dict[str, np.ndarray] = {}
    for name in [*(each for each in TEMPERATURES if each in values), *targets]:
        model = models.served[name].model if name in models.served else None
        if model and model.classes:
            columns[name] = model.labels(values[name])
            columns[f"{name}_probability"] = np.maximum(values[name], 1 - values[name])
            continue
        bounds = model.bounds if model else (0, None)
        columns[name] = values[name]
        columns[f"{name}_lo"] = np.clip(values[name] - half_widths[name], *bounds)
        columns[f"{name}_hi"] = np.clip(values[name] + half_widths[name], *bounds)
    notes = _domain_notes(models, alloys.fractions, placements, values)
    return pd.DataFrame(columns | {"in_domain": notes == "", "domain_note": notes})


def _make_consistent(values: dict[str, Array], half_widths: dict[str, Array]) -> None:
    """What physics asks of the separate predictions, and the temperatures that follow from them."""
    if all(name in values for name in STRETCHES):
        ordered = np.sort([values[name] for name in STRETCHES], axis=0)
        values.update(zip(STRETCHES, ordered, strict=True))
    if "beta" in values and "product" in values:
        orthorhombic = values["product"] < 0.5
        values["beta"] = np.where(orthorhombic, 90.0, values["beta"])
    if "T0" in values and "H" in values:
        width, width_error = values.get("width", 0.0), half_widths.get("width", 0.0)
        error = np.sqrt(half_widths["T0"] ** 2 + (half_widths["H"] ** 2 + width_error**2) / 4)
        for name, (of_hysteresis, of_width) in _OFFSETS.items():
            kelvin = values["T0"] + of_hysteresis * values["H"] + of_width * width
            values[name], half_widths[name] = np.maximum(kelvin, 0), error


def _place(models: ModelSet, fractions: pd.DataFrame) -> dict[str, Placement]:
    """Targets that were fitted on the same alloys share one search for neighbours."""
    found: dict[bytes, Placement] = {}
    placements = {}
    for name, served in models.served.items():
        domain = served.model.domain
        key = domain.compositions.tobytes() + "".join(domain.elements).encode()
        if key not in found:
            found[key] = domain.place(fractions)
        placements[name] = found[key]
    return placements


def _domain_notes(
    models: ModelSet,
    fractions: pd.DataFrame,
    placements: dict[str, Placement],
    values: dict[str, Array],
) -> NDArray[np.object_]:
    """Why each alloy is outside the domain, or "" if it is inside."""
    low, high = _B2_SITE_SHARE
    shares = np.array([site_share(fractions, host) for host in ("Ni", "Ti")])
    flags = {"no B2 stoichiometry": ((shares < low) | (shares > high)).any(axis=0)}
    by_cause: dict[str, dict[str, NDArray[np.bool_]]] = {}
    for name, served in models.served.items():
        for cause, rows in _causes(served.model, fractions, placements[name], values[name]).items():
            by_cause.setdefault(cause, {})[name] = rows
    # Few alloys differ in their flags, so each pattern is put into words only once.
    labels = [(cause, name) for cause, targets in by_cause.items() for name in targets]
    table = np.column_stack([*flags.values(), *(by_cause[c][name] for c, name in labels)])
    packed = np.ascontiguousarray(np.packbits(table, axis=1))
    _, first, which = np.unique(packed.view(f"V{packed.shape[1]}"), True, True)
    notes = []
    for pattern in table[first]:
        targets_by_cause: dict[str, list[str]] = {}
        for cause, name in (label for label, hit in zip(labels, pattern[1:], strict=True) if hit):
            targets_by_cause.setdefault(cause, []).append(name)
        reasons = [f"{cause} ({', '.join(names)})" for cause, names in targets_by_cause.items()]
        notes.append("; ".join([*flags][: int(pattern[0])] + sorted(reasons)))
    return np.array(notes, dtype=object)[which.ravel()]


def _causes(
    model: Model, fractions: pd.DataFrame, placement: Placement, values: Array
) -> dict[str, NDArray[np.bool_]]:
    unseen = model.domain.unseen_elements(fractions) > 0
    far = (placement.distance > model.domain.radius) & ~unseen.any(axis=1).to_numpy()
    return {
        **{f"{element} never seen": unseen[element].to_numpy() for element in unseen},
        "far from the training alloys": far,
        "an element lacks tabulated properties": np.isnan(values),
    }
