"""Descriptors of the two sites of a B2 crystal, derived from element tables.

Early transition metals (groups 2 to 6) share the Ti site, and late ones (groups 7 to 12) the Ni
site. Other elements have no site. Averaging properties over a site lets Hf borrow from Zr, and Pt
from Pd.
"""

from functools import cache

import numpy as np
import pandas as pd

from martensia.alloys.descriptors import statistics
from martensia.alloys.elements import element_table, miedema_table
from martensia.alloys.fractions import normalised, ordered_values


def site_amounts(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Atomic fractions of the whole alloy on the Ti site, and on the Ni site."""
    symbols, values = ordered_values(frame)
    group = _properties()["group"][symbols].to_numpy()
    early, late = (group >= 2) & (group <= 6), (group >= 7) & (group <= 12)
    return pd.DataFrame(values * early, columns=symbols), pd.DataFrame(
        values * late, columns=symbols
    )


def site_atomic_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Mean atomic number on the Ni site and on the Ti site, (rows, 2)."""
    table = element_table(["Number"])
    return np.hstack(
        [statistics(_shares(site), table, ["mean"]) for site in site_amounts(frame)[::-1]]
    )


def sublattice_descriptors(frame: pd.DataFrame) -> pd.DataFrame:
    table = _properties()
    early, late = site_amounts(frame)
    on_early, on_late = (site.to_numpy().cumsum(axis=1)[:, -1] for site in (early, late))
    excess = 100 * (on_late - 0.5)
    ti, ni = _site_statistics(early, table), _site_statistics(late, table)
    return pd.DataFrame(
        {
            "Ni-site excess": np.tanh(np.logaddexp(0, 4 * excess) / 8),
            "Ni-site deficit": np.maximum(-excess, 0),
            "siteless elements": np.tanh(50 * (1 - on_early - on_late)),
            "Ti-site volume": ti["mean volume"],
            "Ti-site misfit": ti["spread volume"] ** 2,
            "Ti-site valence": ti["mean group"],
            "Ni-site volume": ni["mean volume"],
            "Ni-site misfit": ni["spread volume"] ** 2,
            "Ni-site valence above 10": ni["mean above"],
            "Ni-site valence below 10": ni["mean below"],
            "Ni-site work function": ni["mean work"],
            "Ni-site bond stiffness": ni["mean stiffness"],
        }
    )


def _shares(site: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(normalised(site.to_numpy()), columns=site.columns)


def _site_statistics(site: pd.DataFrame, table: pd.DataFrame) -> dict[str, np.ndarray]:
    kinds = ["mean", "spread"]
    names = [f"{kind} {name}" for kind in kinds for name in table]
    return dict(zip(names, statistics(_shares(site), table, kinds).T, strict=True))


@cache
def _properties() -> pd.DataFrame:
    group = element_table(["Column"])["Column"]
    miedema = miedema_table().reindex(group.index)
    return pd.DataFrame(
        {
            "group": group,
            "above": (group - 10).clip(lower=0),
            "below": (10 - group).clip(lower=0),
            "volume": miedema.molar_volume,
            "work": miedema.electronegativity,
            "stiffness": miedema.compressibility * miedema.molar_volume,
        }
    )
