"""A treatment that is typed as options."""

import re

from martensia.errors import MartensiaError
from martensia.sheets.headers import QUANTITIES
from martensia.sheets.numerals import read_number
from martensia.sheets.units import KINDS, unit_key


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
    names, parts = ("anneal_temperature", "anneal_time"), re.split("[:/]", text)
    found = {}
    for name, part in zip(names, parts if len(parts) == 2 else ["", ""], strict=True):
        number, written, *_ = read_number(part, "", thousands=True)
        unit = KINDS[QUANTITIES[name][0]].get(unit_key(written))
        found[name] = number * unit.scale + unit.offset if unit else 0
    if not all(value > 0 for value in found.values()):
        raise MartensiaError(
            f"an anneal is a temperature and a time with their units, as in 550C:3h, not {text!r}"
        )
    return found
