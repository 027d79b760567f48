"""Decide what typed amounts mean: percentages, fractions, or atoms in a formula unit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from martensia.errors import MartensiaError

_WHOLES = (1.0, 100.0, 1000.0)
_ROUNDING = 0.003 + 1e-9
_EQUAL_PARTS_ROUNDING = 0.01 + 1e-9
_SMALL_COUNT = 5
_CLEAR_PERCENTAGE = 20
_LARGEST_UNIT = 30
_LARGEST_UNREDUCED_UNIT = 16
_LARGEST_FRACTIONAL_UNIT = 10
_LEAST_BASE = 40


class Term(NamedTuple):
    """An element or a bracketed group, with its amount if one was typed."""

    name: str
    amount: float | None


class Resolved(NamedTuple):
    """One amount for each term, and whether they count the atoms of a formula unit."""

    amounts: list[float]
    formula_unit: bool


def is_whole(total: float | np.ndarray) -> bool | np.ndarray:
    """Whether amounts add up to 1, 100 or 1000, give or take rounding."""
    found: bool | np.ndarray = False
    for whole in _WHOLES:
        found = found | (abs(total - whole) <= _ROUNDING * whole)
    return found


def resolve(terms: Sequence[Term], *, percent: bool, share: float | None = None) -> Resolved:
    """Fill in the missing amounts and check the total.

    `percent` says that the notation rules out a formula unit. `share` is the amount of the
    enclosing group, which is also a fair total: (Ti30Hf20)50Ni50.
    """
    given = [term.amount for term in terms if term.amount is not None]
    bare = [term.name for term in terms if term.amount is None]
    if not bare:
        return Resolved(given, _is_formula_unit(given, percent, share))
    if len(terms) == 1 or (not percent and _bare_means_one(given, bare)):
        return Resolved([1.0 if term.amount is None else term.amount for term in terms], True)
    if len(bare) > 1:
        raise MartensiaError(f"{' and '.join(bare)} have no amount: only one can be the balance")
    if not percent and max(given) < _CLEAR_PERCENTAGE:
        raise MartensiaError(f"{bare[0]} could be one atom or the balance: give its amount")
    if bare == ["O"]:
        raise MartensiaError("O has no amount: is it a mistyped zero?")
    balance = round(100 - math.fsum(given), 12)
    if balance <= 0:
        raise MartensiaError(f"the amounts add up to {sum(given):g}, leaving none for {bare[0]}")
    return Resolved([balance if term.amount is None else term.amount for term in terms], False)


def refuse_dashless_name(terms: Sequence[Term], *, percent: bool) -> None:
    """Refuse text such as Ti6Al4V, in which each amount may belong to the element after it."""
    given = [term.amount for term in terms if term.amount is not None]
    if not percent and _bare_means_one(given, [terms[-1].name]):
        return
    titanium_binary = len(terms) == 2 and terms[0].name == "Ti" and given[0] != 50
    if given[0] < _LEAST_BASE or titanium_binary:
        raise MartensiaError(
            f"{given[0]:g} could belong to {terms[0].name} or {terms[1].name}: "
            "give every amount, or use dashes and a basis as in Ti-6Al-4V wt.%"
        )


def _bare_means_one(given: list[float], bare: list[str]) -> bool:
    if not given:
        return True
    if max(given) > _SMALL_COUNT:
        return False
    if len(bare) == 1:
        return _is_near_integer(sum(given))
    # NiTiFe3 is shorthand for 3% of iron in NiTi, whereas Al0.5CoCrFeNi is a molar ratio.
    return set(bare) != {"Ni", "Ti"}


def _is_formula_unit(given: list[float], percent: bool, share: float | None) -> bool:
    """True for a formula unit and False for parts of a whole. Any other total is refused."""
    total = sum(given)
    if is_whole(total) or (share and abs(total - share) <= _ROUNDING * share):
        return False
    if len(given) > 1:
        if len(set(given)) == 1 and any(
            abs(total / w - 1) <= _EQUAL_PARTS_ROUNDING for w in _WHOLES
        ):
            return False
        if not percent and _is_small_unit(given):
            return True
    raise MartensiaError(f"the amounts add up to {total:g}, not {1 if 0 < total < 1.5 else 100}")


def _is_small_unit(given: list[float]) -> bool:
    total = sum(given)
    if not all(amount.is_integer() for amount in given):
        return round(total) <= _LARGEST_FRACTIONAL_UNIT and _is_near_integer(total)
    reduced = math.gcd(*map(int, given)) == 1
    return 0 < total <= (_LARGEST_UNIT if reduced else _LARGEST_UNREDUCED_UNIT)


def _is_near_integer(total: float) -> bool:
    return abs(total - round(total)) <= _ROUNDING * round(total) and total > 0
