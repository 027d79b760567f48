"""The sections that show one simulated cycle: its θ, its loop and its fields."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from martensia.physics.apfc import Branch, CycleResult, CycleSettings
from martensia.physics.theta import Theta
from martensia.reports.fields import add_slices
from martensia.reports.figures import BLUE, GREY, RED, new_figure, with_unit
from martensia.reports.page import Page, cell

_CROSSINGS = {"cooling": ("Ms", "M50", "Mf"), "heating": ("As", "A50", "Af")}
_WHAT_IS_GIVEN = {
    "stretch": "The solver is given no transformation temperature, but each phase loses stability "
    "at T0 ∓ H/2 by construction. The simulation adds the effects of rate, disorder and fronts. "
    "This model leaves out the width.",
    "variant": "The friction and the hardening of this model are set from H and the width, so "
    "agreement with the identity checks that calibration and is no second prediction.",
}
_WHAT_IS_SHOWN = {
    "stretch": "The cold stretches relax to θ's by construction, so this is a consistency check "
    "and no prediction. The model has no shear, and cannot tell B19 from B19'.",
    "variant": "The cold stretches are means over the grid. They differ from θ's where twin "
    "boundaries and neighbours hold the lattice back.",
}
IDENTITY = "T0 ∓ H/2 ± width/2"


@dataclass(frozen=True, kw_only=True, eq=False)
class CycleView:
    """A cycle, with what is said beside it.

    Attributes:
        described: For each number of θ, its `value`, `interval` and `source`.
        limits: Ms, Mf, As and Af by T0 ∓ H/2.
        identity: The same with the width, if θ has one.
        caveats: For `simulated`, `limits` and `identity`, the training medians behind them.
    """

    theta: Theta
    settings: CycleSettings
    cycle: CycleResult
    described: pd.DataFrame
    limits: dict[str, float]
    identity: dict[str, float] | None
    caveats: dict[str, str]

    @property
    def target(self) -> tuple[str, dict[str, float]]:
        """The formula that the model is built to follow, and its temperatures."""
        if self.settings.model == "variant" and self.identity:
            return IDENTITY, self.identity
        return "T0 ∓ H/2", self.limits


def add_cycle(page: Page, view: CycleView) -> None:
    add_loop(page, view)
    add_theta(page, view)
    add_slices(page, view.theta, view.cycle)


def add_loop(page: Page, view: CycleView) -> None:
    page.heading("The loop")
    simulated, limits = view.cycle.temperatures, view.limits
    caveats, (formula, target) = view.caveats, view.target
    cards = ((f"{simulated[n]:.1f} K", f"simulated {n}{caveats['simulated']}") for n in limits)
    page.highlights(*cards)
    page.figures(_loop(view), caption="The six crossings are read from the two curves.")
    rows = {f"Simulated{caveats['simulated']}": simulated, f"T0 ∓ H/2{caveats['limits']}": limits}
    if view.identity:
        rows[IDENTITY + caveats["identity"]] = view.identity
    rows[f"What the simulation adds to {formula}"] = {n: simulated[n] - target[n] for n in target}
    page.table(
        pd.DataFrame(rows.values()).set_axis(list(rows)).reset_index(names="K"),
        _WHAT_IS_GIVEN[view.settings.model],
        number_format="z.1f",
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
    formula, target = view.target
    onset = view.settings.onset_fraction
    figure.add_scatter(
        x=[target["Ms"], target["Mf"], None, target["Af"], target["As"]],
        y=[onset, 1 - onset, None, onset, 1 - onset],
        name=formula,
        mode="lines",
        line={"color": GREY, "dash": "dot", "width": 1.5},
    )
    return figure


def add_theta(page: Page, view: CycleView) -> None:
    theta, described = view.theta, view.described
    page.heading("θ")
    if "domain" in theta.sources:
        page.warning(f"Outside the models' domain: {theta.sources['domain'].get('note')}.")
    elif any("origin" in source for source in theta.sources.values()):
        page.text("The alloy is inside the applicability domain of every model.")
    if treatment := theta.sources.get("treatment"):
        stated = ", ".join(f"{with_unit(name)} {cell(it)}" for name, it in treatment.items())
        page.text(f"T0 and H are for the stated treatment: {stated}.")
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
        _WHAT_IS_SHOWN[view.settings.model],
        number_format=".4f",
    )
