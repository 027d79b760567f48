"""Miedema's enthalpy of mixing, from the work function and electron density of each element."""

from functools import cache

import numpy as np
import pandas as pd

from martensia.alloys.descriptors import statistics
from martensia.alloys.elements import miedema_table

_P = 14.1  # for two transition metals; gives kJ/mol
_Q_OVER_P = 9.4


def mixing_enthalpy(first: pd.DataFrame, second: pd.DataFrame) -> np.ndarray:
    """Σ first_i second_j H_ij for each row. H_ij is four times the enthalpy of a 1:1 liquid."""
    partners, amounts = list(second.columns), second.to_numpy()
    against = statistics(first, _pair_enthalpies().reindex(columns=partners), ["mean"])
    terms = np.where(amounts > 0, against * amounts, 0.0)
    return terms[:, np.argsort(partners)].cumsum(axis=1)[:, -1]


@cache
def _pair_enthalpies() -> pd.DataFrame:
    table = miedema_table()
    work = table.electronegativity.to_numpy()
    density = table.electron_density.to_numpy() ** (1 / 3)
    area = table.molar_volume.to_numpy() ** (2 / 3)
    mismatch = _Q_OVER_P * np.subtract.outer(density, density) ** 2
    transfer = np.subtract.outer(work, work) ** 2
    interface = 2 * _P * (mismatch - transfer) / np.add.outer(1 / density, 1 / density)
    contact = 2 * np.outer(area, area) / np.add.outer(area, area)
    return pd.DataFrame(interface * contact, index=table.index, columns=table.index)
