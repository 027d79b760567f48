"""Descriptors of the two sites of a B2 crystal, derived from element tables.

Early transition metals (groups 2 to 6) share the Ti site, and late ones (groups 7 to 12) the Ni
site. Other elements have no site. Averaging properties over a site lets Hf borrow from Zr, and Pt
from Pd.
"""

from functools import cache

import numpy as np
import pandas as pd

from martensia.alloys.descriptors import statistic_labels, statistics
from martensia.alloys.elements import element_table, miedema_table
from martensia.alloys.fractions import normalised, ordered_values
from martensia.alloys.miedema import mixing_enthalpy

# Enough for tables of a hundred rows, which cannot tell the other descriptors apart.
_SITE_BASICS = [
    "Ti-site volume",
    "Ti-site valence",
    "Ni-site volume",
    "Ni-site valence above 10",
    "Ni-site valence below 10",
]
EXCESS_AT_HALF = float(np.tanh(np.log(2) / 8))  # the hinge is rounded, so it is not quite 0 there
_GROUPS = {"Ti": (2, 6), "Ni": (7, 12)}


def site_share(frame: pd.DataFrame, host: str) -> np.ndarray:
    """The share of all atoms that belong on the site of `host`, "Ni" or "Ti"."""
    return _on_site(frame, host)[1].cumsum(axis=1)[:, -1]


def site_composition(frame: pd.DataFrame, host: str) -> pd.DataFrame:
    """The fractions within one site. A site that nothing occupies is filled with its host."""
    symbols, amounts = _on_site(frame, host)
    amounts[~amounts.any(axis=1), symbols.index(host)] = 1.0
    return pd.DataFrame(normalised(amounts), columns=symbols)


def site_atomic_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Mean atomic number on the Ni site and on the Ti site, (rows, 2)."""
    table = element_table(["Number"])
    return np.hstack(
        [statistics(site_composition(frame, h), table, ["mean"]) for h in ("Ni", "Ti")]
    )


def nickel_excess(frame: pd.DataFrame) -> np.ndarray:
    """How far the Ni site is over half of all atoms, from 0 to 1."""
    return _above_half(site_share(frame, "Ni"))


def site_basics(frame: pd.DataFrame, descriptors: pd.DataFrame) -> pd.DataFrame:
    """The Ni site's share, and a few of the `sublattice_descriptors` of `frame`."""
    return descriptors[_SITE_BASICS].assign(**{"Ni-site share": 100 * site_share(frame, "Ni") - 50})


def sublattice_descriptors(frame: pd.DataFrame) -> pd.DataFrame:
    """Stoichiometry, each site's mean properties and size misfit, and the bond between sites."""
    on_early, on_late = site_share(frame, "Ti"), site_share(frame, "Ni")
    early, late = site_composition(frame, "Ti"), site_composition(frame, "Ni")
    ti, ni = _site_statistics(early), _site_statistics(late)
    return pd.DataFrame(
        {
            "Ni-site deficit": np.log1p(np.maximum(50 - 100 * on_late, 0)),
            "Ni-site excess": _above_half(on_late),
            "Ni above half": _above_half(on_late * late["Ni"].to_numpy()),
            "siteless elements": np.tanh(50 * np.round(1 - on_early - on_late, 12)),
            "Ti-site volume": ti["mean volume"],
            "Ti-site misfit": ti["spread volume"] ** 2,
            "Ti-site valence": ti["mean group"],
            "Ni-site volume": ni["mean volume"],
            "Ni-site misfit": ni["spread volume"] ** 2,
            "Ni-site valence above 10": ni["mean above"],
            "Ni-site valence below 10": ni["mean below"],
            "Ni-site work function": ni["mean work"],
            "Ni-site electron density": ni["mean density"],
            "Ni-site bond stiffness": ni["mean stiffness"],
            "Ni-site shear modulus": ni["mean shear"],
            "volume ratio of the sites": ti["mean volume"] / ni["mean volume"],
            "mixing enthalpy of the sites": mixing_enthalpy(early, late),
        }
    )


def _above_half(share: np.ndarray) -> np.ndarray:
    """A rounded hinge at 50 at.% that levels off at 1, since only the first per cents dissolve."""
    return np.tanh(np.logaddexp(0, 400 * (share - 0.5)) / 8)


def _on_site(frame: pd.DataFrame, host: str) -> tuple[list[str], np.ndarray]:
    symbols, values = ordered_values(frame if host in frame else frame.assign(**{host: 0.0}))
    return symbols, values * _properties()["group"][symbols].between(*_GROUPS[host]).to_numpy()


def _site_statistics(site: pd.DataFrame) -> dict[str, np.ndarray]:
    table, kinds = _properties(), ["mean", "spread"]
    values = statistics(site, table, kinds)
    return dict(zip(statistic_labels(table, kinds), values.T, strict=True))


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
            "density": miedema.electron_density,
            "shear": miedema.shear_modulus,
            "stiffness": miedema.compressibility * miedema.molar_volume,
        }
    )
