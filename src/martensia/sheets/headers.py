"""What a column's header says: an element, a formula or a quantity, and its unit."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from martensia.alloys.elements import ATOMIC_NUMBERS, SYMBOLS
from martensia.sheets.units import KINDS, is_amount_unit, is_unit, plain, unit_key

_HEAT_TREATMENT = "(?:anneal(?:ing)?|age?ing|heattreat(?:ment)?|ht)"
# Each quantity's kind of unit, and its names in lower case without spaces or punctuation.
QUANTITIES = {
    "Ms": ("temperature", "(?:ms|martensit(?:e|ic)start)(?:temp|temperature)?"),
    "Mf": ("temperature", "(?:mf|martensit(?:e|ic)finish)(?:temp|temperature)?"),
    "As": ("temperature", "(?:as|austenit(?:e|ic)start)(?:temp|temperature)?"),
    "Af": ("temperature", "(?:af|austenit(?:e|ic)finish)(?:temp|temperature)?"),
    "a0": ("length", "a0|ab2|b2latticeconstant"),
    "a": ("length", "a"),
    "b": ("length", "b"),
    "c": ("length", "c"),
    "beta": ("angle", "beta|β|monoclinicangle"),
    "latent_heat": ("heat", "latentheat|(?:transformation)?enthalpy|[δ∆d]h|deltah"),
    "stress": ("stress", "(?:applied|bias)?(?:stress|load)(?:level)?|σ"),
    "cold_work": ("share", "cold(?:work|worked|working|rolling|reduction)|cw"),
    "anneal_temperature": ("temperature", f"{_HEAT_TREATMENT}(?:temp|temperature)"),
    "anneal_time": ("time", f"{_HEAT_TREATMENT}(?:time|duration)"),
    "K": ("modulus", "k|bulkmodulus"),
    "G": ("modulus", "g|shearmodulus"),
    "product": ("text", "product(?:phase)?|martensite(?:phase|structure|type)?"),
    "reference": ("text", "references?|ref|doi|citation|source"),
}
_FORMULA = re.compile(
    "(?:nominal|actual|chemical|alloy)?(?:composition|formula|comp|chemistry)s?|alloys?|materials?"
)
_BASIS = re.compile("basis|units?|composition(?:basis|units?)|at%?/wt%?|wt%?/at%?")
# The rest would take headers such as No, I and F for elements.
_ELEMENTS = {*SYMBOLS[: ATOMIC_NUMBERS["Bi"]], "Th", "U"} - {"I", "F", "He", "Ne", "Ar", "Kr", "Xe"}
_NAMES = """aluminium:Al aluminum:Al boron:B chromium:Cr cobalt:Co copper:Cu gold:Au hafnium:Hf
iron:Fe manganese:Mn molybdenum:Mo nickel:Ni niobium:Nb palladium:Pd platinum:Pt scandium:Sc
silicon:Si silver:Ag tantalum:Ta tin:Sn titanium:Ti tungsten:W vanadium:V yttrium:Y zinc:Zn
zirconium:Zr"""
_SPELLED_OUT = dict(pair.split(":") for pair in _NAMES.split())
_BRACKETED = re.compile(r"(.+?)[\s/,]*[(\[](.*)[)\]][\s*:]*", re.DOTALL)
_QUALIFIER = re.compile(r"\b(?:nominal|actual|measured|exp|eds|edx|icp|dsc)\b\.?", re.IGNORECASE)
_LONGEST_HEADER = 80


class Column(NamedTuple):
    """`role` is element, quantity, formula, basis, or empty for a column of the user's own."""

    label: str
    role: str = ""
    name: str = ""
    unit: str = ""
    unit_from_above: bool = False


def read_headers(labels: Sequence[str], units: Sequence[str] = ()) -> list[Column]:
    """`units` are those of a units row or of the caller, and apply where a header has none."""
    split = [_name_and_unit(label) for label in labels]
    has_cell = any(_key(name) == "a" for name, _ in split)
    return [
        _column(label, name, unit, given, has_cell=has_cell)
        for label, (name, unit), given in zip(
            labels, split, units or [""] * len(labels), strict=True
        )
    ]


def unit_in(label: str) -> str:
    """The unit that a heading such as "Temperature (°C)" or "wt.%" ends in, if any."""
    starts = [0, *(gap.end() for gap in re.finditer(r"[\s(\[/,]+", label[:_LONGEST_HEADER]))]
    endings = (label[at:].strip("()[] ") for at in starts if not re.search(r"\d\W*$", label[:at]))
    # A lone letter, as in "Batch C", counts only in brackets or after a slash.
    return next((it for it in endings if is_unit(it) and not re.search(r"(^|\s)\w$", label)), "")


def symbol_as_typed(column: Column) -> str:
    return _symbol(_name_and_unit(column.label)[0])


def _column(label: str, name: str, unit: str, given: str, *, has_cell: bool) -> Column:
    unit = unit if is_unit(unit) or not given else given
    key, symbol = _key(name), _symbol(name).capitalize()
    quantity = _quantity(key)
    if re.fullmatch(f"{_HEAT_TREATMENT}t", key):  # T or t: only the unit can tell
        quantity = "anneal_time" if unit_key(unit) in KINDS["time"] else "anneal_temperature"
    if symbol in _ELEMENTS:
        # Without a unit, As, H and K are far likelier to be measurements, as are b and c beside a.
        measurement = symbol in ("As", "H", "K") or (has_cell and symbol in ("B", "C"))
        if is_amount_unit(unit) or not (unit or measurement):
            return Column(label, "element", symbol, unit)
    if quantity and not (len(key) == 1 and _is_other_letter(quantity, unit)):
        return Column(label, "quantity", quantity, unit)
    if _FORMULA.fullmatch(key):
        return Column(label, "formula", key, unit)
    return Column(label, "basis" if _BASIS.fullmatch(key) else "", unit=unit)


def _is_other_letter(quantity: str, unit: str) -> bool:
    """Whether a letter stands for something else, as in C (ppm) or k (W/mK)."""
    return bool(unit) and unit_key(unit) not in KINDS[QUANTITIES[quantity][0]]


def _name_and_unit(label: str) -> tuple[str, str]:
    text = plain(label).lstrip("# ")
    if len(text) > _LONGEST_HEADER:
        return "", ""
    if marked := re.fullmatch(r"([xw])(?:_(\w+)|\((\w+)\))", text, re.IGNORECASE):
        return marked[2] or marked[3], {"x": "at", "w": "wt"}[marked[1].lower()]
    if bracketed := _BRACKETED.fullmatch(text):
        name, unit = _name_and_unit(bracketed[1])
        return name, unit or _QUALIFIER.sub("", bracketed[2]).strip(" ,;")
    if _quantity(_key(text)) and not re.search("[%°/]", text):
        return text, ""
    for gap in re.finditer(r"[\s/,_:-]+|(?=[°%])|(?<=%)", text):
        head, tail = text[: gap.start()], text[gap.end() :]
        if _is_known(head) and is_unit(tail):
            return head, tail
        if is_amount_unit(head) and _is_known(tail):
            return tail, head
    return text, ""


def _key(name: str) -> str:
    return re.sub(r"[\s_.:*-]|measured|nominal|content", "", name.lower())


def _symbol(name: str) -> str:
    """Marks between the letters stay, since S.N. is a serial number and not tin."""
    bare = re.sub("(?i)measured|nominal|content", "", name).strip(" \t\r\n_:*-")
    return _SPELLED_OUT.get(bare.lower(), bare)


def _quantity(key: str) -> str:
    return next((name for name, (_, names) in QUANTITIES.items() if re.fullmatch(names, key)), "")


def _is_known(name: str) -> bool:
    key = _key(name)
    return bool(
        _symbol(name).capitalize() in _ELEMENTS or _quantity(key) or _FORMULA.fullmatch(key)
    )
