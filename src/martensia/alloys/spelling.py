"""Split a run of letters into element symbols, repairing letter case where that is safe."""

import re
from functools import lru_cache
from itertools import pairwise

from martensia.alloys.elements import ATOMIC_NUMBERS, SYMBOLS
from martensia.errors import MartensiaError

_NOT_IN_ALLOYS = "He Ne Ar Kr Xe F Cl Br I Tc Pm"
# Repairs draw on these alone, which is what makes NI nickel rather than nitrogen and iodine.
_ALLOYING = {*SYMBOLS[: ATOMIC_NUMBERS["Bi"]], "Th", "U"} - set(_NOT_IN_ALLOYS.split())
_LONGEST_REPAIR = 16
_SYMBOL = re.compile("[A-Z][a-z]?")
_VARIABLES = "xyzδ"


@lru_cache(maxsize=4096)
def split_symbols(word: str, *, has_amounts: bool, mixed_case: bool) -> tuple[str, ...]:
    """The symbols in `word`. The two flags describe the whole text that it came from."""
    typed = tuple(_SYMBOL.findall(word))
    well_formed = "".join(typed) == word
    if well_formed and all(symbol in ATOMIC_NUMBERS for symbol in typed):
        pairs = [a + b for a, b in pairwise(typed) if (a + b).capitalize() in _ALLOYING]
        if not pairs:
            return typed
        if mixed_case and _ALLOYING.issuperset(typed) and (len(word) > 2 or not has_amounts):
            raise _ambiguity(pairs[0], [(pairs[0].capitalize(),), tuple(pairs[0])])

    variable = _variable(word)
    readings = [] if variable and mixed_case else _repairs(word, has_amounts)
    if len(readings) == 1:
        return readings[0]
    if readings:
        raise _ambiguity(word, readings)
    if variable or ("x" in word and len(word) <= 4 and has_amounts):
        raise MartensiaError(f"{variable or 'x'} has no value")
    if well_formed and not word.isupper():
        word = next((symbol for symbol in typed if symbol not in ATOMIC_NUMBERS), word)
    if len(word) <= 2:
        raise MartensiaError(f"{word} is not an element")
    raise MartensiaError(f"not a composition ({word} is not made of element symbols)")


def _variable(word: str) -> str:
    """The x of "Cux" or "xCux": a letter that is left when the symbols are taken out."""

    def beyond_symbol(match: re.Match[str]) -> str:
        letters = match.group()
        if letters in ATOMIC_NUMBERS:
            return ""
        return letters[1:] if letters[0] in ATOMIC_NUMBERS else letters

    left = _SYMBOL.sub(beyond_symbol, word)
    return left[:1] if set(left) <= set(_VARIABLES) else ""


def _repairs(word: str, has_amounts: bool) -> list[tuple[str, ...]]:
    """The readings with the fewest elements, ignoring case."""
    if len(word) > _LONGEST_REPAIR:
        return []
    readings = [reading for reading in _readings(word) if len(set(reading)) == len(reading)]
    if has_amounts:
        # Two stray letters, as in Cb, are a wrong symbol rather than two elements.
        readings = [reading for reading in readings if len(reading) < max(len(word), 2)]
    else:
        # One-letter symbols would turn words such as "iron" and "tin" into alloys.
        readings = [reading for reading in readings if 2 * len(reading) == len(word)]
    fewest = min(map(len, readings), default=0)
    return [reading for reading in readings if len(reading) == fewest]


def _readings(letters: str) -> list[tuple[str, ...]]:
    if not letters:
        return [()]
    return [
        (symbol, *rest)
        for size in (2, 1)
        if size <= len(letters) and (symbol := letters[:size].capitalize()) in _ALLOYING
        for rest in _readings(letters[size:])
    ]


def _ambiguity(word: str, readings: list[tuple[str, ...]]) -> MartensiaError:
    choices = " or ".join(" + ".join(reading) for reading in readings[:3])
    return MartensiaError(f"{word} could be {choices}: check the letter case, or add spaces")
