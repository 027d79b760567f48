"""The record of a cell problem, as words and tables for the terminal and the page."""

from itertools import combinations
from typing import Any

import pandas as pd

AXES = "xyz"


def solve_in_words(record: dict[str, Any]) -> str:
    count = record["iterations"]
    return (
        f"{' × '.join(map(str, record['grid']))} periodic cell; residual {record['residual']:.1e} "
        f"after {count} iteration{'s' * (count != 1)} in {record['seconds']:.3g} s"
    )


def tensor_table(record: dict[str, Any]) -> pd.DataFrame:
    axes = range(len(record["grid"]))
    rows = [
        [AXES[i] + AXES[j], *(record[name][i][j] for name in ("effective", "reuss", "voigt"))]
        for i, j in [*zip(axes, axes, strict=True), *combinations(axes, 2)]
    ]
    return pd.DataFrame(rows, columns=["component", "effective", "Reuss", "Voigt"])


def phase_table(record: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(record["phases"]).rename(columns={"name": "phase"})
