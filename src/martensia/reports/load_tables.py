"""The tables of loops under load, as a page and a terminal show them."""

import pandas as pd

from martensia.datasets.dataset import UNITS

CAPTIONS = {
    "isobaric": "At constant stress. M50 and A50 are half-way, and the slope is dσ/dT.",
    "minor": "Minor loops, which turn back on cooling.",
    "superelastic": "Superelastic loops. On each plateau, half of the martensite is present.",
    "fit": "The measured loops of the calibration. An error is the model less the measurement.",
}
# Each column's unit and decimals. The others are temperatures.
_FORMATS = {
    **dict.fromkeys(["stress", "peak", "upper_plateau", "lower_plateau"], ("MPa", 0)),
    **dict.fromkeys(["strain", "strain_error"], ("%", 2)),
    **dict.fromkeys(["work", "dissipation"], ("J/cm³", 1)),
    **dict.fromkeys(["fraction", "fraction_left"], ("", 2)),
    "work_per_gram": ("J/g", 2),
    "slope": ("MPa/K", 1),
}
_UNITS = UNITS | {"orienting_stress": "MPa", "density": "g/cm³", "entropy": "MPa/K"}
# With intervals, the table would be too wide for these.
_MINOR_COLUMNS = ["Ms", "Mf", "As", "Af", "work_per_gram", "dissipation", "fraction_left"]


def shown_table(table: pd.DataFrame) -> pd.DataFrame:
    """Text, with units in the header and any interval beside its value."""
    names = [name for name in table if not name.endswith(("_lo", "_hi"))]
    if len(names) < table.shape[1]:
        names = [name for name in names if name not in _MINOR_COLUMNS]
    columns = {}
    for name in names:
        unit, decimals = _FORMATS.get(name, ("K", 1))
        text = _fixed(table[name], decimals)
        if f"{name}_lo" in table:
            low, high = (_fixed(table[f"{name}_{end}"], decimals) for end in ("lo", "hi"))
            text += (" (" + low + " to " + high + ")").where(table[f"{name}_lo"].notna(), "")
        label = name.removesuffix("_per_gram").replace("_", " ")
        columns[f"{label} ({unit})" if unit else label] = text
    return pd.DataFrame(columns)


def constants_table(described: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (
            name,
            it.value if isinstance(it.value, str) else f"{it.value:.5g}",
            _UNITS.get(name, ""),
            it.source,
        )
        for name, it in described.iterrows()
    ]
    return pd.DataFrame(rows, columns=["constant", "value", "unit", "source"])


def _fixed(values: pd.Series, decimals: int) -> pd.Series:
    return values.map(lambda value: "–" if pd.isna(value) else f"{value:z.{decimals}f}")
