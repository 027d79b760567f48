"""A small synthetic stand-in for the public sources, so that everything runs offline.

The formulas are invented. They have the shape of the real trends, and no physical authority.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from martensia.alloys.descriptors import statistics
from martensia.alloys.elements import element_table
from martensia.alloys.fractions import to_frame
from martensia.datasets.dataset import SYNTHETIC, Dataset
from martensia.datasets.readers import TABLE_STATISTICS

_TI_SITE, _NI_SITE = ("Hf", "Zr"), ("Pd", "Pt", "Cu")
_ALLOYS_PER_SYSTEM = 8


def generate() -> list[Dataset]:
    rng = np.random.default_rng(0)
    additions = [added for n in range(3) for added in combinations(_TI_SITE + _NI_SITE, n)]
    compositions = []
    for added in additions * _ALLOYS_PER_SYSTEM:
        nickel = round(rng.uniform(49, 51), 1)
        amounts = {"Ni": nickel, "Ti": 100 - nickel}
        for element in added:
            amounts[element] = round(rng.uniform(2, 22), 1)
            amounts["Ti" if element in _TI_SITE else "Ni"] -= amounts[element]
        compositions.append(amounts)
    fractions = to_frame(compositions).sort_index(axis="columns")

    def noisy(values: pd.Series, size: float) -> pd.Series:
        return values + rng.normal(0, size, len(values))

    x = 100 * fractions
    early, late = x.Hf + x.Zr, x.Pd + x.Pt
    excess = (x.Ni + x.Cu + late - 50).clip(lower=0)
    aged = rng.random(len(x)) < 0.4
    centre = noisy(330 + 7 * early + 5 * late - x.Cu - 50 * excess * ~aged, 5)
    hysteresis = noisy(40 + 0.9 * early - 0.6 * (late + x.Cu), 2)
    width = rng.uniform(15, 30, len(x))
    a0 = noisy(3.015 + 0.004 * early + 0.003 * late, 0.002)
    monoclinic = late + x.Cu < 2 + early
    records = pd.DataFrame(
        {
            "source": SYNTHETIC,
            "line": np.arange(len(x)),
            "reference": "synthetic demo data",
            "stress": 0.0,
            "cold_work": 0.0,
            "anneal_temperature": np.where(aged, 823.0, 1273.0),
            "anneal_time": np.where(aged, 3.0, 1.0),
            "Ms": centre - hysteresis / 2 + width / 2,
            "Mf": centre - hysteresis / 2 - width / 2,
            "As": centre + hysteresis / 2 - width / 2,
            "Af": centre + hysteresis / 2 + width / 2,
            "latent_heat": noisy(26 + 0.1 * early - 0.3 * (late + x.Cu), 1),
            "a0": a0,
            "a": a0 * noisy(0.95 - 0.001 * late, 0.002),
            "b": a0 * 2**0.5 * noisy(0.965 - 0.0008 * early + 0.001 * late, 0.001),
            "c": a0 * 2**0.5 * noisy(1.085 + 0.0012 * early, 0.002),
            "beta": noisy(97 + 0.15 * early, 0.2).where(monoclinic, 90.0),
            "K": noisy(150 - 0.8 * early + late - 0.5 * x.Cu, 2),
            "G": noisy(40 - 0.4 * early + 0.3 * late, 1),
        }
    )
    properties = ["Number", "Column", "Row", "MeltingT", "AtomicWeight", "Density", "MiracleRadius"]
    records[TABLE_STATISTICS] = statistics(fractions, element_table(properties), ["mean"])
    return [Dataset(fractions, records)]
