"""Predictions laid out for reading, on a terminal or on a page."""

import pandas as pd

from martensia.datasets.dataset import TEMPERATURES, UNITS
from martensia.sheets.celsius import is_temperature

MEDIAN_MARK = "*"
MEDIAN_LEGEND = f"{MEDIAN_MARK} rests on a training median, since no model was accepted"
_DECIMALS = {"K": 1, "Å": 3, "GPa": 0, "°": 1, "J/g": 1}
_EXPLAINED = ["Ms", "Af", "T0", "H", "a0", "lambda2"]
_WIDEST_LABEL = 24


def details(result: pd.Series, unit: str) -> pd.DataFrame:
    """Every property of one alloy, with its interval."""
    rows = []
    for name in result.index:
        note = result.get(f"{name}_fallback", "")
        if f"{name}_lo" in result:
            ends = [_number(name, result[f"{name}_{end}"]) for end in ("lo", "hi")]
            interval = " to ".join(ends) if all(ends) else ""
            rows.append([name, _number(name, result[name]), _unit(name, unit), interval, note])
        elif f"{name}_probability" in result:
            chance = _chance(result[f"{name}_probability"])
            rows.append([name, result[name], "", chance, note])
    table = pd.DataFrame(rows, columns=["property", "value", "unit", "90% interval", "note"])
    return table if table.note.any() else table.drop(columns="note")


def standing(result: pd.Series) -> list[str]:
    """What was read, the treatment and the domain, in words."""
    note = result.get("treatment_note", "")
    return [
        f"read as {result.composition} (at.%)",
        f"treatment: {result.treatment}" + f" ({note})" * bool(note),
        "inside the domain" if result.in_domain else f"OUTSIDE the domain: {result.domain_note}",
    ]


def overview(results: pd.DataFrame, own: pd.DataFrame, unit: str) -> pd.DataFrame:
    """A row for each alloy: the user's first column if it is a label, and the main properties."""
    table = pd.DataFrame({"alloy (at.%)": results.composition.fillna(results.alloy)})
    if own.shape[1] and (first := own.iloc[:, 0]).dtype == object:
        labels = first.fillna("").astype(str).str.strip()
        if labels.tolist() != results.alloy.tolist():
            table.insert(0, f"your {first.name}", labels.str[:_WIDEST_LABEL])
    for name in [each for each in (*TEMPERATURES, "H", "lambda2") if each in results]:
        texts = results[name].map(lambda value, name=name: _number(name, value))
        if name in ("Ms", "Af", "H"):
            half = (results[f"{name}_hi"] - results[name]).map(" ±{:.0f}".format, "ignore")
            texts += half.fillna("").astype(str)
        if f"{name}_fallback" in results:
            texts += (results[f"{name}_fallback"].fillna("") != "").map(
                {True: MEDIAN_MARK, False: ""}
            )
        table[_heading(name, unit)] = texts
    if "product" in results:
        table["product"] = results["product"] + MEDIAN_MARK * ("product_fallback" in results)
    if "treatment_note" in results:
        table["treatment"] = results.treatment
    table["in domain"] = results.in_domain
    remarks = results.reindex(columns=["error", "domain_note", "treatment_note"]).to_numpy(object)
    notes = ["; ".join(it for it in row if it and isinstance(it, str)) for row in remarks]
    return table.assign(note=notes) if any(notes) else table


def legend(results: pd.DataFrame) -> str:
    has_medians = any(name.endswith("_fallback") for name in results)
    return "± is half of the 90% interval" + f"; {MEDIAN_LEGEND}" * has_medians


def measured(neighbours: pd.DataFrame, unit: str) -> pd.DataFrame:
    names = {name: _heading(name, unit) for name in TEMPERATURES} | {"distance": "at.% away"}
    return neighbours.round(1).rename(columns={"alloy": "nearest measured"} | names)


def effects(explanation: pd.DataFrame, unit: str) -> pd.DataFrame:
    """The first and last rows are values, and those between them are signed steps."""
    signs = ["", *"+" * (len(explanation) - 2), ""]
    columns = {
        _heading(name, unit): list(map(_number, [name] * len(signs), explanation[name], signs))
        for name in _EXPLAINED
        if name in explanation
    }
    return pd.DataFrame({"step": explanation.index} | columns)


def _number(name: str, value: float, sign: str = "") -> str:
    return "" if pd.isna(value) else f"{value:{sign}.{_DECIMALS.get(UNITS.get(name, ''), 4)}f}"


def _chance(probability: float) -> str:
    if pd.isna(probability):
        return ""
    return "over 99% likely" if probability > 0.99 else f"{probability:.0%} likely"


def _unit(name: str, temperature_unit: str) -> str:
    return temperature_unit if is_temperature(name) else UNITS.get(name, "")


def _heading(name: str, temperature_unit: str) -> str:
    return f"{name} ({unit})" if (unit := _unit(name, temperature_unit)) else name
