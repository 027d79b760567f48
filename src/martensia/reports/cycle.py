"""The sections that show one simulated cycle: its θ, its loop and its fields."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, sequential

from martensia.alloys.fractions import to_frame
from martensia.alloys.sublattice import site_atomic_numbers
from martensia.physics.apfc import Branch, CycleResult, rebuild_density
from martensia.physics.theta import Theta
from martensia.reports.figures import BLUE, GREY, ORANGE, RED, new_figure, with_unit
from martensia.reports.page import Page, Picture, cell

_CROSSINGS = {"cooling": ("Ms", "M50", "Mf"), "heating": ("As", "A50", "Af")}
_WINDOW = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class CycleView:
    """A cycle, with what is said beside it.

    Attributes:
        described: For each number of θ, its `value`, `interval` and `source`.
        limits: Ms, Mf, As and Af by T0 ∓ H/2.
        caveat: Names the training medians behind the temperatures, if there are any.
    """

    theta: Theta
    cycle: CycleResult
    described: pd.DataFrame
    limits: dict[str, float]
    caveat: str


def add_cycle(page: Page, view: CycleView) -> None:
    _add_loop(page, view)
    _add_theta(page, view)
    _add_slices(page, view)


def _add_loop(page: Page, view: CycleView) -> None:
    page.heading("The loop")
    simulated, limits = view.cycle.temperatures, view.limits
    page.highlights(*((f"{simulated[n]:.1f} K", f"simulated {n}{view.caveat}") for n in limits))
    page.figures(_loop(view), caption="The six crossings are read from the two curves.")
    rows = {
        f"Simulated{view.caveat}": simulated,
        f"T0 ∓ H/2{view.caveat}": limits,
        "What the simulation adds": {name: simulated[name] - limits[name] for name in limits},
    }
    page.table(
        pd.DataFrame(rows.values()).set_axis(list(rows)).reset_index(names="K"),
        "The solver is given no transformation temperature, but each phase loses stability at "
        "T0 ∓ H/2 by construction. The simulation adds the effects of rate, disorder and fronts.",
        number_format=".1f",
    )


def _loop(view: CycleView) -> go.Figure:
    figure = new_figure("temperature (K)", "product fraction")
    for (name, crossings), colour in zip(_CROSSINGS.items(), (BLUE, RED), strict=True):
        branch: Branch = getattr(view.cycle, name)
        figure.add_scatter(x=branch.temperature, y=branch.fraction, name=name, line_color=colour)
        kelvin = [view.cycle.temperatures[each] for each in crossings]
        order = np.argsort(branch.temperature)
        figure.add_scatter(
            x=kelvin,
            y=np.interp(kelvin, branch.temperature[order], branch.fraction[order]),
            text=[f" {each} {at:.1f} " for each, at in zip(crossings, kelvin, strict=True)],
            mode="markers+text",
            textposition="middle left" if name == "cooling" else "middle right",
            marker={"color": colour, "size": 8},
            showlegend=False,
            hoverinfo="text",
        )
    low, high = view.limits["Ms"], view.limits["Af"]
    figure.add_scatter(
        x=[low, low, None, high, high],
        y=[0, 1, None, 0, 1],
        name="T0 ∓ H/2",
        mode="lines",
        line={"color": GREY, "dash": "dot", "width": 1.5},
    )
    return figure


def _add_theta(page: Page, view: CycleView) -> None:
    theta, described = view.theta, view.described
    page.heading("θ")
    if "domain" in theta.sources:
        page.warning(f"Outside the models' domain: {theta.sources['domain'].get('note')}.")
    elif any("origin" in source for source in theta.sources.values()):
        page.text("The alloy is inside the applicability domain of every model.")
    columns = {
        "Quantity": described.index.map(with_unit),
        "Value": described.value,
        "90% interval": [
            " to ".join(map(cell, ends)) if isinstance(ends, list) else None
            for ends in described.interval
        ],
        "Source": described.source,
    }
    page.table(pd.DataFrame(columns), number_format=".5g")
    rows = [
        ["θ", *theta.stretches, theta.product],
        ["Coldest point of the cycle", *view.cycle.cold_stretches, None],
    ]
    page.table(
        pd.DataFrame(rows, columns=["Stretches", "λ1", "λ2", "λ3", "Product class"]),
        "The cold stretches relax to θ's by construction, so this is a consistency check and no "
        "prediction. The model has no shear, and cannot tell B19 from B19'.",
        number_format=".4f",
    )


def _add_slices(page: Page, view: CycleView) -> None:
    theta = view.theta
    on_x, on_y = site_atomic_numbers(to_frame([theta.composition or {"Ni": 1, "Ti": 1}]))[0]
    page.heading("Slices")
    page.text(
        "The top row shows the whole grid, from parent (purple) to product (yellow). The rows "
        f"below rebuild the lattice on the 1-3 plane, in the {_WINDOW} × {_WINDOW} cells where the "
        f"fraction varies most. The density weights the Ni site (blue) by {on_x:.1f} and the Ti "
        f"site (orange) by {on_y:.1f}, their mean atomic numbers"
        + ("." if theta.composition else " in NiTi, since this θ has no composition.")
    )
    for name in _CROSSINGS:
        fractions, densities, sites = [], [], []
        for snapshot in getattr(view.cycle, name).snapshots:
            lattice = rebuild_density(
                snapshot, a0=theta.a0, atomic_numbers=(on_x, on_y), window=_WINDOW
            )
            state = f"{name}, {snapshot.temperature:.1f} K, {max(snapshot.fraction, 0):.0%}"
            fractions.append(_picture(_shades(snapshot.m, sequential.Viridis), state))
            density = lattice.atomic_number - lattice.atomic_number.min()
            densities.append(_picture(_shades(density / density.max(), sequential.Inferno)))
            occupancy = np.dstack([lattice.site_x, lattice.site_y]) ** 2
            absorbed = 255 - np.array([hex_to_rgb(BLUE), hex_to_rgb(ORANGE)])
            sites.append(_picture(255 - occupancy @ absorbed))
        page.pictures({"Product fraction": fractions, "Atomic density": densities, "Sites": sites})


def _shades(field: np.ndarray, scale: list[str]) -> np.ndarray:
    """Colours for values from 0 to 1."""
    stops, channels = np.linspace(0, 1, len(scale)), np.array([hex_to_rgb(c) for c in scale]).T
    return np.dstack([np.interp(field, stops, channel) for channel in channels])


def _picture(colours: np.ndarray, caption: str = "") -> Picture:
    """Fields are indexed (x, z), and are drawn with z upwards."""
    return Picture(np.rot90(colours).clip(0, 255).astype(np.uint8), caption)
