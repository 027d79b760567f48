"""The style that all figures share, and the kinds that several pages draw."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from martensia.datasets.dataset import UNITS

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE, SKY, PINK = COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#56B4E9",
    "#CC79A7",
)
INK, GREY = "#1f2933", "#8896a3"
TEMPERATURE_COLOURS = {"Ms": BLUE, "Mf": SKY, "As": ORANGE, "Af": RED}
POINT_HOVER = "%{text}<br>%{x:.4g}, %{y:.4g}"

_AXIS = {
    "gridcolor": "#edf1f4",
    "linecolor": GREY,
    "zeroline": False,
    "automargin": True,
    "title": {"font": {"size": 13}, "standoff": 8},
}
_STYLE = {
    "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
    "title": {"font": {"size": 14}, "x": 0.02, "y": 1, "yanchor": "top", "pad": {"t": 10}},
    "colorway": COLOURS,
    "plot_bgcolor": "white",
    "hovermode": "closest",
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


def new_figure(x: str, y: str, *, title: str = "", height: int = 420) -> go.Figure:
    """Empty axes with these titles."""
    layout = {
        "template": {"layout": _STYLE},
        "title_text": title,
        "xaxis_title": x,
        "yaxis_title": y,
        "height": height,
        "margin": {"l": 60, "r": 15, "b": 50, "t": 32 + 20 * title.count("\n")},
    }
    return go.Figure(layout=layout)


def unit_of(quantity: str) -> str:
    """A variant, such as T0_treated, has the unit of the name before its suffix."""
    return UNITS.get(quantity) or UNITS.get(quantity.rpartition("_")[0], "")


def with_unit(quantity: str) -> str:
    name = quantity.replace("lambda", "λ").replace("_", " ")
    return f"{name} ({unit})" if (unit := unit_of(quantity)) else name


def add_band(
    figure: go.Figure, x: pd.Series, low: pd.Series, high: pd.Series, colour: str, name: str
) -> None:
    red, green, blue = hex_to_rgb(colour)
    figure.add_scatter(
        x=np.concatenate([x, x[::-1]]),
        y=np.concatenate([low, high[::-1]]),
        name=name,
        mode="none",
        fill="toself",
        fillcolor=f"rgba({red},{green},{blue},0.13)",
        hoverinfo="skip",
    )


def parity(
    series: Mapping[str, pd.DataFrame],
    *,
    title: str = "",
    unit: str = "",
    height: int = 420,
    colours: Mapping[str, str] | None = None,
) -> go.Figure:
    """Each frame has the columns `alloy`, `measured` and `predicted`."""
    unit = f" ({unit})" if unit else ""
    figure = new_figure(f"measured{unit}", f"predicted{unit}", title=title, height=height)
    for name, points in series.items():
        figure.add_scatter(
            x=points.measured,
            y=points.predicted,
            text=points.alloy,
            name=name,
            mode="markers",
            marker={"size": 5, "opacity": 0.6, "color": (colours or {}).get(name)},
            hovertemplate=POINT_HOVER,
            showlegend=len(series) > 1,
        )
    values = pd.concat(series.values())[["measured", "predicted"]]
    ends = [values.min(axis=None), values.max(axis=None)]
    line = {"color": GREY, "width": 1}
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, showlegend=False, hoverinfo="skip")
    if title and len(series) > 1:
        figure.update_layout(margin_t=figure.layout.margin.t + 28)
    return figure
