"""Descriptors of cold work and the heat treatment that follows it."""

import numpy as np
import pandas as pd

ANNEAL = ["anneal_temperature", "anneal_time"]
TREATMENT = ["cold_work", *ANNEAL]  # %, K, h
# What the public tables span, in round figures.
MEASURED_TREATMENTS = dict(zip(TREATMENT, [(0, 70), (370, 1500), (0.08, 1600)], strict=True))

# Round figures for the NiTi family as a whole.
_ACTIVATION_TEMPERATURE = 30_000.0  # Q/R, for diffusion with Q of 250 kJ/mol
_REFERENCE_TEMPERATURE = 773.0  # one hour at 500 °C is a dose of zero
_SOLVUS = 973.0  # precipitates dissolve above about 700 °C


def treatment_descriptors(treatment: pd.DataFrame, nickel_excess: pd.Series) -> pd.DataFrame:
    """The dose is log10 of the time at 500 °C that gives as much diffusion. NaN with no anneal."""
    kelvin, hours = treatment.anneal_temperature, treatment.anneal_time.clip(lower=1e-3)
    slowing = _ACTIVATION_TEMPERATURE * (1 / kelvin - 1 / _REFERENCE_TEMPERATURE)
    dose = np.log10(hours) - slowing / np.log(10)
    below_solvus = _step((_SOLVUS - kelvin) / 50)
    precipitated = below_solvus * _step(dose + 1)
    return pd.DataFrame(
        {
            "ageing dose": below_solvus * dose.clip(-4, 4),
            "precipitation": precipitated,
            "Ni-site excess precipitated": precipitated * nickel_excess,
            "cold work retained": treatment.cold_work.fillna(0) / 100 * _step((3 - dose) / 1.5),
        }
    )


def _step(x: pd.Series) -> pd.Series:
    return (1 + np.tanh(x / 2)) / 2
