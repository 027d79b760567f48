"""The tables of `Crystallography.to_dict`, for a terminal and for a page alike."""

from typing import Any

import pandas as pd

Record = dict[str, Any]

_STRAIN_ROWS = {
    "sachs": "random polycrystal, Sachs (upper bound)",
    "taylor": "random polycrystal, Taylor (lower bound)",
}


def cell_in_words(record: Record) -> str:
    return ("B2 → {product}: a0 {a0:.4f}; a {a:.4f}, b {b:.4f}, c {c:.4f} Å; β {beta:.2f}°").format(
        product=record["product"], **record["cell"]
    )


def headlines(record: Record) -> list[tuple[str, str]]:
    """Each value, and what it is."""
    return [
        (f"{record['lambda2_minus_1']:+.4f}", "λ2 − 1"),
        (f"{record['volume_change']:+.2%}", "volume change"),
        (str(record["variant_count"]), "variants"),
        (str(record["habit_plane_count"]), "habit planes"),
    ]


def stretches_in_words(record: Record) -> str:
    return "λ1, λ2, λ3 = {lambda1:.4f}, {lambda2:.4f}, {lambda3:.4f}".format(**record)


def variant_table(record: Record) -> pd.DataFrame:
    places = [(0, 0), (1, 1), (2, 2), (1, 2), (0, 2), (0, 1)]
    return pd.DataFrame(
        {"Variant": number} | {f"U{i + 1}{j + 1}": round(tensor[i][j], 9) + 0.0 for i, j in places}
        for number, tensor in enumerate(record["variants"], 1)
    )


def twin_table(record: Record) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Twin": twin["number"],
            "Kind": twin["kind"],
            "Plane K1": f"({_indices(twin['plane'])})",
            "Direction η1": f"[{_indices(twin['direction'])}]",
            "Shear": twin["shear"],
            "Count": twin["count"],
            "CC2 × 1000": 1000 * twin["cofactor2"],
            "CC3": twin["cofactor3"],
        }
        for twin in record["twin_systems"]
    )


def habit_table(record: Record) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Twin": twin_name(record, plane["twin_system"]),
            "Twin fraction": plane["twin_fraction"],
            "Normal in B2": "({:.4f}, {:.4f}, {:.4f})".format(*plane["normal"]),
            "Shape strain": plane["shape_strain"],
            "Count": plane["count"],
        }
        for plane in record["habit_planes"]
    )


def strain_table(record: Record) -> pd.DataFrame:
    table = 100 * pd.DataFrame(record["recoverable_strain"], dtype=float).T
    table.columns = [name.capitalize().replace("_", ", ") for name in table.columns]
    return table.rename(index=_STRAIN_ROWS).reset_index(names="Recoverable strain (%)")


def twin_name(record: Record, number: int | None) -> str:
    if number is None:
        return "no twin needed"
    twin = record["twin_systems"][number - 1]
    if twin["kind"] == "type II":
        return f"⟨{_indices(twin['direction'])}⟩ type II (twin {number})"
    return f"{{{_indices(twin['plane'])}}} {twin['kind']} (twin {number})"


def _indices(values: list[float]) -> str:
    return " ".join(f"{round(each, 4) + 0.0:g}" for each in values)
