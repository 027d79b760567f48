"""A list of designed alloys as text, for the terminal and the page alike."""

from collections.abc import Mapping

import pandas as pd


def readable(alloys: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    """A list of alloys as text, with each value beside its interval."""
    table = alloys[[name for name in ("rank", "front", "alloy") if name in alloys]].copy()
    table["chance"] = [per_cent(each) for each in alloys.probability]
    for name, title in titles.items():
        if f"{name}_lo" not in alloys:
            table[title] = [
                f"{it} ({per_cent(sure)})"
                for it, sure in alloys[[name, f"{name}_probability"]].to_numpy()
            ]
            continue
        values = alloys[[name, f"{name}_lo", f"{name}_hi"]].to_numpy()
        width = (values[:, 2] - values[:, 1]).max(initial=0)
        digits = ".0f" if width > 10 or not width else ".1f" if width > 1 else ".3f"
        table[title] = [
            f"{it:z{digits}} [{low:z{digits}}, {high:z{digits}}]" for it, low, high in values
        ]
    return table.assign(**{"wt.%": alloys.weigh})


def per_cent(probability: float) -> str:
    return "<1%" if probability < 0.005 else ">99%" if probability > 0.995 else f"{probability:.0%}"
