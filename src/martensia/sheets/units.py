"""Units as people write them, and their conversion to K, Å, degrees, J/g, MPa, GPa, % and h."""

import re
import unicodedata
from typing import NamedTuple

from martensia.alloys.tokens import Basis
from martensia.constants import ZERO_CELSIUS


class Unit(NamedTuple):
    """The standard value is `scale` × number + `offset`."""

    symbol: str
    scale: float = 1.0
    offset: float = 0.0


def _spellings(units: dict[str, Unit]) -> dict[str, Unit]:
    return {word: unit for words, unit in units.items() for word in words.split()}


# By kind of quantity, and then by `unit_key`. Messages suggest the first of each kind.
KINDS = {
    "temperature": _spellings(
        {
            "c °c oc celsius °celsius": Unit("°C", 1, ZERO_CELSIUS),
            "k °k kelvin": Unit("K"),
            "f °f fahrenheit": Unit("°F", 5 / 9, ZERO_CELSIUS - 32 * 5 / 9),
        }
    ),
    "length": _spellings(
        {"a å angstrom ångström ang": Unit("Å"), "nm": Unit("nm", 10), "pm": Unit("pm", 0.01)}
    ),
    "angle": _spellings({"° o": Unit("°"), "rad": Unit("rad", 57.29577951308232)}),
    "heat": _spellings(
        {
            "j/g jg-1 kj/kg mj/mg": Unit("J/g"),
            "j/kg": Unit("J/kg", 1e-3),
            "cal/g": Unit("cal/g", 4.184),
            "j/mol": Unit("J/mol"),
            "kj/mol": Unit("kJ/mol", 1e3),
        }
    ),
    "stress": _spellings(
        {"mpa n/mm2": Unit("MPa"), "gpa": Unit("GPa", 1e3), "ksi": Unit("ksi", 6.894757)}
    ),
    "modulus": _spellings({"gpa": Unit("GPa"), "mpa": Unit("MPa", 1e-3)}),
    "share": _spellings({"% pct percent": Unit("%"), "fraction": Unit("fractions", 100)}),
    "time": _spellings(
        {
            "h hr hrs hour hours": Unit("h"),
            "min mins minute minutes": Unit("min", 1 / 60),
            "s sec seconds": Unit("s", 1 / 3600),
            "ks": Unit("ks", 1 / 3.6),
            "d day days": Unit("d", 24),
        }
    ),
}

_PORTION = r"(?:%|pct|percent|frac(?:tion)?s?)"
_BASES: dict[Basis, str] = {"at": "at|atoms?|atomic|mole?|molar", "wt": "wt|weight|mass|gew"}
_RATIOS: dict[Basis, str] = {"at": "a/o|at/at", "wt": "w/o|w/w|wt/wt|m/m"}


def plain(text: str) -> str:
    """One form for ℃, Å, subscripts, minus signs and spaces."""
    text = unicodedata.normalize("NFKC", re.sub("[˚º]", "°", text))
    return re.sub("[−–‐‑]", "-", re.sub("[\u200b\ufeff]", "", text)).strip()


def unit_key(text: str) -> str:
    key = re.sub(r"^in\s|[\s._()\[\]]", "", plain(text).lower()).lstrip("/")
    return re.sub("^deg(rees?)?", "°", key)


def is_amount_unit(text: str) -> bool:
    key = unit_key(text)
    return key in ("at", "wt") or bool(re.fullmatch(_PORTION, key) or _basis_of_key(key))


def is_unit(text: str) -> bool:
    key = unit_key(text)
    return key == "ppm" or is_amount_unit(text) or any(key in units for units in KINDS.values())


def basis_of(unit: str) -> Basis | None:
    """Also of a bare word such as "weight"."""
    key = unit_key(unit).removesuffix("basis")
    return _basis_of_key(key) or _basis_of_key(key + "%")


def bases_in(text: str) -> set[Basis]:
    """The bases that a sentence or a longer header mentions, but not that of "99.9 wt.% pure"."""
    text = plain(text).lower().replace("_", " ")
    found = set()
    for basis, words in _BASES.items():
        ratios = _RATIOS[basis].replace("w/o", r"w/o(?! [a-z]{3})")  # which is also "without"
        mention = (
            rf"(?<![a-z])(?:{words})[\s.-]*{_PORTION}|%\s*(?:{words})\b(?!\s*\d)"
            rf"|(?:{_PORTION}\s*\(?)?\b(?:{ratios}|by (?:{words}))\b"
        )
        if any(not amount for amount in re.findall(rf"(\d[\s-]*)?(?:{mention})", text)):
            found.add(basis)
    return found


def _basis_of_key(key: str) -> Basis | None:
    for basis, words in _BASES.items():
        spelled_out = rf"{_PORTION}?(?:{_RATIOS[basis]}|by(?:{words}))%?"
        if re.fullmatch(rf"(?:{words})-?{_PORTION}|%(?:{words})|{spelled_out}", key):
            return basis
    return None
