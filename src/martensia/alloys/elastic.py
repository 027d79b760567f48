"""Descriptors for elastic moduli: what the pure elements have, and rules for mixing them."""

from functools import cache

import pandas as pd

from martensia.alloys.descriptors import statistic_labels, statistics
from martensia.alloys.elements import element_table, jarvis_table, miedema_table
from martensia.alloys.miedema import mixing_enthalpy

_MIEDEMA = [
    "molar_volume",
    "electron_density",
    "electronegativity",
    "compressibility",
    "shear_modulus",
]
_MAGPIE = [
    "Column",
    "Row",
    "MendeleevNumber",
    "MeltingT",
    "GSvolume_pa",
    "NdValence",
    "NUnfilled",
    "GSmagmom",
    "Electronegativity",
]


def elastic_descriptors(frame: pd.DataFrame) -> pd.DataFrame:
    table, kinds = _properties(), ["mean", "spread"]
    result = pd.DataFrame(statistics(frame, table, kinds), columns=statistic_labels(table, kinds))
    by_volume = (
        statistics(frame, _volume_weighted(), ["mean"]).T / result["mean GSvolume_pa"].values
    )
    result["Voigt bulk modulus"] = by_volume[0]
    result["Reuss bulk modulus"] = 1 / by_volume[1]
    result["Voigt shear modulus"] = by_volume[2]
    result["Voigt computed bulk modulus"] = by_volume[3]
    result["mixing enthalpy"] = mixing_enthalpy(frame, frame)
    return result


@cache
def _properties() -> pd.DataFrame:
    parts = [element_table(_MAGPIE), miedema_table()[_MIEDEMA], jarvis_table()[["KV", "GV"]]]
    return pd.concat(parts, axis="columns").rename(columns={"compressibility": "bulk_modulus"})


@cache
def _volume_weighted() -> pd.DataFrame:
    table = _properties()
    moduli = [table.bulk_modulus, 1 / table.bulk_modulus, table.shear_modulus, table.KV]
    return pd.concat(moduli, axis="columns", keys=range(4)).mul(table.GSvolume_pa, axis="index")
