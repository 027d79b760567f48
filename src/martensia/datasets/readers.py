"""Each public file as a `Dataset` in K, Å, GPa and atomic fractions, with every row still there."""

from pathlib import Path

import numpy as np
import pandas as pd

from martensia.alloys.fractions import to_frame
from martensia.constants import ZERO_CELSIUS
from martensia.datasets.dataset import TEMPERATURES, Dataset

TABLE_STATISTICS = [
    "avg_first_ion_en_divi_voro_coord",
    "avg_first_ion_en",
    "avg_voro_coord",
    "dev_mol_vol",
    "avg_atom_mass",
    "avg_mol_vol",
    "Delta",
]


def read_catboost(raw: Path) -> Dataset:
    table = pd.read_csv(raw / "catboost-smas/raw_data.csv", low_memory=False)
    amounts = table.filter(like="(at%)").rename(columns=lambda name: name.removesuffix("(at%)"))
    records = pd.DataFrame({name: table[f"SME_{name}"] + ZERO_CELSIUS for name in TEMPERATURES})
    # The last heat treatment sets the state. 20 °C or 0 h means that a step was left out. The
    # extrusion temperature and the method columns are corrupt, and are not read.
    records[["anneal_temperature", "anneal_time"]] = np.nan
    for step in ("BPHT", "APHT", "FinalHT"):
        celsius, hours = table[f"Processing_{step}_Temp"], table[f"Processing_{step}_Time"]
        done = (celsius > 20) & (hours > 0)
        records.loc[done, "anneal_temperature"] = celsius + ZERO_CELSIUS
        records.loc[done, "anneal_time"] = hours
    records["cold_work"] = table["Processing_CR_Red"]
    records["stress"] = table["SME_Test_Applied_Stress(MPa)"]
    records["cycle"] = table["SME_Test_Cycle"]
    records["latent_heat"] = table[["SME_dH(MA)(J/g)", "SME_dH(AM)(J/g)"]].abs().mean(axis=1)
    records["actuation_strain"] = table["SME_epsilonAct(%)"]
    citation = (table["Info_Author"].fillna("") + ": " + table["Info_Title"].fillna("")).str.strip(
        ": "
    )
    reference = table["DOI"].fillna(citation).replace("", "doi:10.1016/j.commatsci.2023.112225")
    return _dataset("catboost-smas", amounts, records, reference, first_line=2)


def read_phase_compatibility(raw: Path) -> Dataset:
    table = pd.read_csv(raw / "phase-compatibility/data.csv")
    records = pd.DataFrame({name: table[f"{name} (C)"] + ZERO_CELSIUS for name in TEMPERATURES})
    records["H"] = table["Hysteresis (C)"]  # Af − Ms, unlike the column marked "new"
    records["stress"] = 0.0
    records["latent_heat"] = table["Enthalphy avg (J/g)"]
    for name in ("a0", "a", "b", "c"):
        records[name] = table[f"{name} (A)"]
    records["beta"] = table["beta"]
    records["lambda2"] = table["lambda2_combined"]
    records["product"] = np.where(table["Transformation"].str.startswith("B19prime"), "B19'", "B19")
    records[TABLE_STATISTICS] = table[TABLE_STATISTICS]
    reference = table["Ref 1"].fillna("doi:10.1016/j.matdes.2024.113096")
    amounts = table.loc[:, "Al":"Zn"]
    return _dataset("phase-compatibility", amounts, records, reference, first_line=2)


def read_xjtu(raw: Path) -> Dataset:
    table = pd.read_excel(raw / "dsc-xjtu/DSC-DATA-0613.xlsx", skiprows=[1])
    records = table[TEMPERATURES] + ZERO_CELSIUS
    anneal = table["退火处理温度"].where(lambda kelvin: kelvin > 0)
    # Nobody anneals below 400 K: those cells are in °C.
    records["anneal_temperature"] = anneal.mask(anneal < 400, anneal + ZERO_CELSIUS)
    records["anneal_time"] = table["退火处理时间"].where(anneal.notna())
    records["cold_work"] = table["冷轧变形量"]
    records["stress"] = 0.0
    records["latent_heat"] = table["enthalpy（Heating）"]
    amounts = table.loc[:, "Ti":"V"]
    reference = "github.com/diegoxue/FeatureGradientBO"
    return _dataset("dsc-xjtu", amounts, records, reference, first_line=3)


def read_matbench(raw: Path) -> Dataset:
    bulk, shear = (pd.read_csv(raw / f"matbench-moduli/log10_{name}.csv") for name in "KG")
    # Unreduced formulas such as Ni9Ti9 become fractions, so that polymorphs share a composition.
    terms = bulk["formula"].str.findall(r"([A-Z][a-z]?)([\d.]+)")
    amounts = to_frame([{symbol: float(count) for symbol, count in row} for row in terms])
    records = pd.DataFrame({"K": 10 ** bulk["target"], "G": 10 ** shear["target"]})
    return _dataset("matbench-moduli", amounts, records, "doi:10.1038/sdata.2015.9", first_line=2)


def _dataset(
    source: str,
    amounts: pd.DataFrame,
    records: pd.DataFrame,
    reference: pd.Series | str,
    first_line: int,
) -> Dataset:
    origin = pd.DataFrame({"source": source, "line": records.index + first_line})
    origin["reference"] = reference
    fractions = amounts.div(amounts.sum(axis=1), axis=0).sort_index(axis="columns")
    return Dataset(fractions, pd.concat([origin, records], axis="columns"))
