"""The section that shows an ensemble's intervals and bands."""

import pandas as pd
import plotly.graph_objects as go

from martensia.reports.figures import BLUE, RED, add_band, new_figure
from martensia.reports.page import Page


def add_ensemble(
    page: Page, description: str, intervals: pd.DataFrame, bands: pd.DataFrame, shape: pd.DataFrame
) -> None:
    """`shape` has the same bands, measured from each member's own T0."""
    page.heading("Uncertainty")
    page.text(f"{description}.")
    page.highlights(
        *(
            (
                f"{row.lo:.1f} – {row.hi:.1f}",
                f"{name} (K), 90% interval; median {row['median']:.1f}",
            )
            for name, row in intervals.iterrows()
        )
    )
    page.figures(
        _bands(bands, "temperature (K)", "Where the loop lies"),
        _bands(shape, "temperature − the member's T0 (K)", "Its shape"),
        caption="The median and the middle 90% of the temperatures at which members pass each "
        "fraction. An error in T0 moves both branches together, so their bands may overlap "
        "although every member has a hysteresis.",
        columns=2,
    )


def _bands(bands: pd.DataFrame, axis: str, title: str) -> go.Figure:
    figure = new_figure(axis, "product fraction", title=title)
    for name, colour in (("cooling", BLUE), ("heating", RED)):
        add_band(figure, bands.fraction, bands[f"{name}_lo"], bands[f"{name}_hi"], colour, name)
        band = figure.data[-1]
        band.update(x=band.y, y=band.x, showlegend=False)  # the spread is along the temperature
        figure.add_scatter(x=bands[name], y=bands.fraction, name=name, line_color=colour)
    return figure.update_layout(margin_t=60)
