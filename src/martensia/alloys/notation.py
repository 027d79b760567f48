"""Pair each amount with its element, in whichever order the text gives them."""

from typing import NamedTuple

from martensia.alloys.amounts import Term, is_whole, refuse_dashless_name, resolve
from martensia.alloys.tokens import Basis, Gap, Token, scan
from martensia.errors import MartensiaError

# The step from an amount's position to its element's.
_ELEMENT_FIRST, _AMOUNT_FIRST = -1, 1


class Reading(NamedTuple):
    """Amounts by symbol in typed order, on any scale, and whether they are weights."""

    amounts: dict[str, float]
    by_weight: bool


class _Level(NamedTuple):
    """What the whole text, or the inside of one pair of brackets, was read as."""

    amounts: dict[str, float]
    formula_unit: bool
    needs_basis: bool


def read(text: str, default_basis: Basis | None) -> Reading:
    """Read one composition. A basis stated in the text overrides `default_basis`."""
    tokens, stated, percent = scan(text)
    level = _read_level(tokens, percent=percent)
    basis = stated or default_basis
    if level.needs_basis and basis is None:
        raise MartensiaError("at.% or wt.%? Add one after it, or give the basis")
    return Reading(level.amounts, basis == "wt" and not level.formula_unit)


def _read_level(tokens: list[Token], *, percent: bool, share: float | None = None) -> _Level:
    if len(tokens) == 1 and isinstance(tokens[0].value, list):
        return _read_level(tokens[0].value, percent=percent, share=share)
    parts = [i for i in range(len(tokens)) if _is_part(tokens, i)]
    numbers = {i: value for i, (value, _) in enumerate(tokens) if isinstance(value, float)}
    has_balance = len(parts) + len(numbers) < len(tokens)
    _check_parts([tokens[i] for i in parts], has_amounts=bool(numbers))

    steps = _possible_steps(tokens, parts, list(numbers))
    step = steps[0]
    typed = {i + step: amount for i, amount in numbers.items()}
    terms = [Term(_name(tokens[i]), typed.get(i)) for i in parts]
    if has_balance and not percent and sum(numbers.values()) < 1:
        raise MartensiaError("the amounts could be fractions or percentages: add at.% or wt.%")
    percent = percent or has_balance or step == _AMOUNT_FIRST
    if len(steps) > 1 and len(numbers) == len(parts) - 1 and not _has_group(tokens):
        refuse_dashless_name(terms, percent=percent)
    if step == _ELEMENT_FIRST:
        _refuse_labels(tokens, list(numbers))
    amounts, formula_unit = resolve(terms, percent=percent, share=share)

    # Alloy names (Ti-6Al-4V) and data sheets (Ni 55.8, Ti bal.) are often by weight.
    needs_basis = step == _AMOUNT_FIRST or (has_balance and any(tokens[i].gap for i in numbers))
    totals: dict[str, float] = {}
    for i, amount in zip(parts, amounts, strict=True):
        part = tokens[i].value
        if not isinstance(part, list):
            totals[str(part)] = totals.get(str(part), 0.0) + amount
            continue
        inner = _read_level(part, percent=False, share=amount)
        inner_total = sum(inner.amounts.values())
        if formula_unit and inner.formula_unit and not is_whole(inner_total):
            raise MartensiaError(
                f"the count after {_name(tokens[i])} could be shared out or multiplied: "
                "use fractions, as in (Ti0.5Zr0.5)2Ni"
            )
        needs_basis = needs_basis or inner.needs_basis
        for symbol, inner_amount in inner.amounts.items():
            totals[symbol] = totals.get(symbol, 0.0) + amount * inner_amount / inner_total
    return _Level(totals, formula_unit, needs_basis)


def _is_part(tokens: list[Token], position: int) -> bool:
    """Whether an element or a group stands at `position`."""
    return 0 <= position < len(tokens) and isinstance(tokens[position].value, str | list)


def _has_group(tokens: list[Token]) -> bool:
    return any(isinstance(token.value, list) for token in tokens)


def _name(token: Token) -> str:
    if isinstance(token.value, list):
        return f"({''.join(map(_name, token.value))})"
    return f"{token.value:g}" if isinstance(token.value, float) else token.value or ""


def _check_parts(parts: list[Token], *, has_amounts: bool) -> None:
    if not parts:
        raise MartensiaError("not a composition (no elements)")
    names = [_name(part) for part in parts]
    for position, name in enumerate(names):
        if name in names[:position]:
            raise MartensiaError(f"{name} appears twice")
    if not has_amounts and any(part.gap >= Gap.DASH for part in parts[1:]):
        raise MartensiaError(f"{' and '.join(names)} are listed without their amounts")


def _possible_steps(tokens: list[Token], parts: list[int], numbers: list[int]) -> list[int]:
    """Which side the elements lie on. Both sides remain only in an unbroken formula."""
    steps = [
        step
        for step in (_ELEMENT_FIRST, _AMOUNT_FIRST)
        if all(_can_bind(tokens, i, step) for i in numbers)
    ]
    # In Ni50Ti-10Hf the 50 reads as nickel's, although the 10 can only be hafnium's.
    spaced = any(tokens[i].gap for i in numbers)
    if spaced and any(_is_part(tokens, i - 1) and not tokens[i].gap for i in numbers):
        steps = [step for step in steps if step == _ELEMENT_FIRST]
    if not steps:
        raise MartensiaError("put one amount after each element, or one before each")
    balances = [i for i, token in enumerate(tokens) if token.value is None]
    if balances:
        steps = [step for step in steps if _balance_fits(balances, parts, numbers, step)]
        if not steps or not numbers:
            raise MartensiaError("the balance must be one element, and the others need amounts")
    if not numbers:
        return [_ELEMENT_FIRST]
    if len(steps) > 1 and any(tokens[i].gap or tokens[i + 1].gap for i in numbers):
        steps = [
            step
            for step in steps
            if all(_gap(tokens, i, step) <= _gap(tokens, i, -step) for i in numbers)
        ]
        if len(steps) != 1:
            raise MartensiaError("each amount could belong to the element before or after it")
    # Ni-50 Ti-50 is a list, but the lone dash of Ni50Ti-50 may be a minus sign.
    if steps[0] == _ELEMENT_FIRST and len({tokens[i].gap == Gap.DASH for i in numbers}) > 1:
        raise MartensiaError("an amount is negative, or a dash is out of place")
    return steps


def _refuse_labels(tokens: list[Token], numbers: list[int]) -> None:
    """In "NiTi 2" or "NiTi-55" the number names a sample or a grade. It is not titanium's."""
    for i in numbers:
        if tokens[i].gap and not tokens[i - 1].gap and _is_part(tokens, i - 2):
            formula = _name(tokens[i - 2]) + _name(tokens[i - 1])
            raise MartensiaError(f"{_name(tokens[i])} after {formula} is not one element's amount")


def _gap(tokens: list[Token], position: int, step: int) -> Gap:
    return tokens[max(position, position + step)].gap


def _can_bind(tokens: list[Token], position: int, step: int) -> bool:
    """An amount cannot reach across a gap while it touches an element on its other side."""
    touches_other = _is_part(tokens, position - step) and not _gap(tokens, position, -step)
    return _is_part(tokens, position + step) and not (
        touches_other and _gap(tokens, position, step) >= Gap.SPACE
    )


def _balance_fits(balances: list[int], parts: list[int], numbers: list[int], step: int) -> bool:
    bare = set(parts) - {i + step for i in numbers}
    return len(balances) == len(bare) == 1 and abs(bare.pop() - balances[0]) == 1
