"""Show temperatures in °C."""

import re

import pandas as pd

from martensia.constants import ZERO_CELSIUS

_TEMPERATURE = re.compile("(nearest_)?(Ms|Mf|As|Af|T0|anneal_temperature)(_lo|_hi)?")


def is_temperature(name: object) -> bool:
    """False for a difference, such as H or width, which is the same in K and °C."""
    return bool(_TEMPERATURE.fullmatch(str(name)))


def to_celsius(table: pd.DataFrame) -> pd.DataFrame:
    """A copy of a frame of predictions in K, with the same column names."""
    return table.assign(**{it: table[it] - ZERO_CELSIUS for it in table if is_temperature(it)})
