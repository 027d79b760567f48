"""The anneal that options or the columns of a sheet state."""

import re

import pandas as pd

from martensia.alloys.treatment import ANNEAL
from martensia.errors import MartensiaError
from martensia.sheets.headers import QUANTITIES, Column
from martensia.sheets.numerals import read_number
from martensia.sheets.units import KINDS, unit_key

_ROOM_TEMPERATURE = (283, 300)


def states_no_anneal(rows: pd.DataFrame) -> pd.Series:
    """Sheets write "none" as 0 h or as room temperature."""
    return (rows.anneal_time == 0) | rows.anneal_temperature.between(*_ROOM_TEMPERATURE)


def later_ageing(columns: list[Column]) -> list[Column]:
    """The columns of an ageing step, if the sheet also has an anneal."""
    steps = [it for it in columns if it.role == "quantity" and it.name in ANNEAL]
    ageing = [it for it in steps if re.search("age?ing", it.label, re.IGNORECASE)]
    earlier = {it.name for it in steps if it not in ageing}
    return ageing if any(it.name in earlier for it in ageing) else []


def last_step(anneal: pd.DataFrame, ageing: pd.DataFrame) -> pd.DataFrame:
    """A temperature is never paired with the other step's time."""
    anneal, ageing = anneal.reindex(columns=ANNEAL), ageing.reindex(columns=ANNEAL)
    return anneal.mask(ageing.notna().any(axis=1) & ~states_no_anneal(ageing), ageing, axis=0)


def read_treatment(anneal: str | None, cold_work: float | None = None) -> dict[str, float] | None:
    """`anneal_temperature` in K, `anneal_time` in h and any `cold_work` in %, or None."""
    if cold_work is not None and not 0 <= cold_work < 100:
        raise MartensiaError(f"cold work is a percentage from 0 to below 100, not {cold_work:g}")
    if anneal is None:
        if cold_work:
            raise MartensiaError("cold work needs the anneal that follows it: add --anneal 550C:3h")
        return None
    return _read_anneal(anneal) | ({} if cold_work is None else {"cold_work": cold_work})


def _read_anneal(text: str) -> dict[str, float]:
    """`anneal_temperature` in K and `anneal_time` in h, from a text such as 550C:3h."""
    parts = re.split("[:/]", text)
    found = {}
    for name, part in zip(ANNEAL, parts if len(parts) == 2 else ["", ""], strict=True):
        number, written, *_ = read_number(part, "", thousands=True)
        unit = KINDS[QUANTITIES[name][0]].get(unit_key(written))
        found[name] = number * unit.scale + unit.offset if unit else 0
    if not all(value > 0 for value in found.values()):
        raise MartensiaError(
            f"an anneal is a temperature and a time with their units, as in 550C:3h, not {text!r}"
        )
    return found
