"""Turn typed text into elements, amounts and bracketed groups, and find the basis it states."""

import re
from enum import IntEnum
from typing import Literal, NamedTuple

from martensia.alloys.spelling import split_symbols
from martensia.errors import MartensiaError

Basis = Literal["at", "wt"]

MAX_DEPTH = 4


class Gap(IntEnum):
    """What lies between two tokens, from the tightest bond to the loosest."""

    NONE = 0
    COLON = 1
    SPACE = 2
    DASH = 3
    COMMA = 4


class Token(NamedTuple):
    """A symbol, a number, a bracketed group, or None for the word "balance"."""

    value: "str | float | list[Token] | None"
    gap: Gap


class Scan(NamedTuple):
    """The tokens of a text, the basis that it states, and whether it has a percent sign."""

    tokens: list[Token]
    basis: Basis | None
    percent: bool


# Unicode's own normalisation would also turn a footnote mark such as ² into an amount.
_PLAIN_CHARACTERS = (
    {0x2080 + digit: str(digit) for digit in range(10)}
    | {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "‐‑‒–—−₋"), "-")
    | dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\u00ad"), "")
    | {ord("ₓ"): "x", ord("·"): "."}
)
_SUBSCRIPT = re.compile(r"_\{([^{}]*)\}")
_UPRIGHT = re.compile(r"\\(?:mathrm|text|textrm|textsubscript|ce)\{([^{}]*)\}")
_MARKUP = re.compile(r"</?sub>|\\[,; ]|\\(?=%)|[$\"']|(?<![0-9])_(?=[0-9xyz])")

_PERCENT = r"(?:%|pct\b\.?|per\s?cent)"
_BASIS_WORDS: dict[Basis, str] = {"at": "at(?:om(?:ic)?)?|mole?", "wt": "wt|weight|mass"}
_BASIS_MARKS = {
    basis: re.compile(
        # A lower-case "in" that stands alone is the word, not indium.
        rf"(?-i:(?<![\w-])in\s+)?(?:{words})[\s.-]*{_PERCENT}\.?"
        rf"|%\s*(?:{words})\b\.?|(?<![a-z]){basis[0]}/o(?![a-z])",
        re.IGNORECASE,
    )
    for basis, words in _BASIS_WORDS.items()
}
_BALANCE = r"(?:bal(?:ance)?|Bal(?:ance)?|BAL(?:ANCE)?|[Rr]em(?:ainder)?|[Rr]est)(?![a-z0-9])\.?"
# The word may follow a symbol directly, as in Tibal.
_BALANCE_MARK = re.compile(rf"(?:(?<![A-Za-z])|(?<=[A-Z][a-z])){_BALANCE}")
_BALANCE_SIGN = "\0"
_NEEDLESS_BRACKETS = re.compile(r"[(\[{]\s*([0-9.,]*|\0)\s*[)\]}]")
_TOKEN = re.compile(
    r"(?P<number>[0-9]+(?:[.,][0-9]+|\.)?|\.[0-9]+)|(?P<word>[^\W\d_²³¹⁰-⁹]+)|(?P<sign>.)",
    re.DOTALL,
)
_GAPS = {
    ":": Gap.COLON,
    "=": Gap.COLON,
    "-": Gap.DASH,
    "+": Gap.DASH,
    "_": Gap.DASH,
    ",": Gap.COMMA,
    ";": Gap.COMMA,
    "/": Gap.COMMA,
}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


def scan(text: str) -> Scan:
    """Read `text` as far as tokens, without deciding which amount belongs to which element."""
    if _BALANCE_SIGN in text:
        raise _unexpected(_BALANCE_SIGN)
    text = _SUBSCRIPT.sub(r"\1", text.translate(_PLAIN_CHARACTERS))
    text = _MARKUP.sub("", _UPRIGHT.sub(r"\1", text))
    stated: list[Basis] = []
    for basis, mark in _BASIS_MARKS.items():
        text, found = mark.subn("%", text)
        if found:
            stated.append(basis)
    if len(stated) > 1:
        raise MartensiaError("it mixes at.% and wt.%")
    percent = "%" in text
    # The sign becomes a space between digits, where dropping it would join two numbers.
    text = re.sub(r"(?<=[0-9])%(?=[0-9.])", " ", text).replace("%", "")
    text = _NEEDLESS_BRACKETS.sub(_unbracketed, _BALANCE_MARK.sub(_BALANCE_SIGN, text))
    return Scan(_tokens(text), stated[0] if stated else None, percent)


def _unbracketed(match: re.Match[str]) -> str:
    """Ni(50) is Ni:50, and the brackets around a basis are left empty."""
    return f":{match[1]} " if match[1] else " "


def _tokens(text: str) -> list[Token]:
    has_amounts = any(map(str.isdigit, text))
    mixed_case = text not in (text.lower(), text.upper())
    tokens: list[Token] = []
    enclosing: list[tuple[list[Token], str]] = []
    gap = Gap.NONE
    for number, word, sign in _TOKEN.findall(text):
        if sign.isspace():
            gap = gap or Gap.SPACE
            continue
        if sign in _GAPS:
            if sign == "-" and (not tokens or gap in (Gap.COLON, Gap.DASH)):
                raise MartensiaError("a dash is out of place (amounts cannot be negative)")
            gap = Gap.COMMA if gap == Gap.COMMA else _GAPS[sign]
            continue
        if number:
            tokens.append(Token(float(number.replace(",", ".")), gap))
        elif word:
            first, *rest = split_symbols(word, has_amounts=has_amounts, mixed_case=mixed_case)
            tokens += [Token(first, gap), *(Token(symbol, Gap.NONE) for symbol in rest)]
        elif sign == _BALANCE_SIGN:
            tokens.append(Token(None, gap))
        elif sign in _BRACKETS:
            if len(enclosing) == MAX_DEPTH:
                raise MartensiaError(f"brackets are nested more than {MAX_DEPTH} deep")
            group: list[Token] = []
            tokens.append(Token(group, gap))
            enclosing.append((tokens, _BRACKETS[sign]))
            tokens = group
        elif sign in _BRACKETS.values():
            if not enclosing or enclosing[-1][1] != sign:
                raise MartensiaError("the brackets do not match")
            tokens = enclosing.pop()[0]
        else:
            raise _unexpected(sign)
        gap = Gap.NONE
    if enclosing:
        raise MartensiaError("the brackets do not match")
    return tokens


def _unexpected(sign: str) -> MartensiaError:
    return MartensiaError(f"not a composition (unexpected {sign!r})")
