"""The page of a prediction."""

from collections.abc import Mapping, Sequence
from itertools import islice

import pandas as pd
import plotly.graph_objects as go

from martensia.reports import prediction_tables as tables
from martensia.reports.figures import BLUE, GREY, POINT_HOVER, TEMPERATURE_COLOURS, new_figure
from martensia.reports.page import Page

MOST_ROWS = 500
MOST_DETAILED = 5
_MOST_FAILURES = 20
_MOST_OWN_COLUMNS = 30


def prediction_page(
    subject: str,
    results: pd.DataFrame,
    own: pd.DataFrame,
    *,
    total: int,
    unit: str,
    notes: Sequence[str],
    failures: Mapping[int, str],
    neighbours: Mapping[int, pd.DataFrame],
    explanations: Mapping[int, pd.DataFrame],
) -> Page:
    """`results` and the user's `own` columns are the first rows of `total`."""
    page = Page(f"Predictions for {subject}", f"{total:,} alloy{'s' * (total != 1)}")
    read = results[results.error.isna()]
    if total > len(results):
        page.warning(f"This page shows the first {len(results)} rows. --out FILE.csv has them all.")
    if failures:
        page.warning(f"Rows that could not be read: {len(failures):,}.")
        first = pd.DataFrame(islice(failures.items(), _MOST_FAILURES), columns=["line", "cause"])
        page.table(first)
    if outside := (~read.in_domain.astype(bool)).sum():
        page.warning(f"Outside the models' domain: {outside} of the {len(read)} shown.")
    if len(read) and {"Ms", "Af"} <= set(read):
        figures = [_temperatures(read, unit), *([_hysteresis(read, unit)] * (len(read) > 1))]
        caption = "Bars are 90% intervals. Open markers are outside the domain."
        page.figures(*figures, caption=caption, columns=len(figures))
    overview = tables.overview(results, own, unit)
    overview.insert(0, "row", results.index + 1)
    page.table(overview.drop(columns="note", errors="ignore"), tables.legend(results))
    if "note" in overview:
        noted = overview.loc[overview.note != "", ["row", "alloy (at.%)", "note"]]
        page.table(noted, "Notes on these rows", folded=len(noted) > MOST_DETAILED)

    for row, result in read.iterrows():
        if total <= MOST_DETAILED or row in explanations:
            page.heading(result.alloy)
            page.text("; ".join(tables.standing(result)))
            page.table(tables.details(result, unit))
        if row in neighbours:
            page.table(tables.measured(neighbours[row], unit), "Medians at zero stress")
        if row in explanations:
            page.table(tables.effects(explanations[row], unit), "What drives the prediction")
    if total > MOST_DETAILED and "nearest_alloy" in read:
        nearest = read.filter(regex="^nearest_").rename(columns=lambda it: it.partition("_")[2])
        table = pd.concat([read.alloy, tables.measured(nearest, unit)], axis="columns")
        page.table(table, "The nearest measured alloy to each", folded=True)
    if own.shape[1]:
        cells = own.iloc[:, :_MOST_OWN_COLUMNS]
        page.table(cells, "Your own columns", number_format=".10g", folded=True)
    page.heading("What was read, and which models answered")
    for note in notes:
        page.text(note)
    return page


def _temperatures(read: pd.DataFrame, unit: str) -> go.Figure:
    figure = new_figure("row", f"predicted temperature ({unit})")
    for name, shift in (("Ms", -0.08), ("Af", 0.08)):
        figure.add_scatter(
            x=read.index + 1 + shift,
            y=read[name],
            error_y=_bars(read, name) | {"color": TEMPERATURE_COLOURS[name]},
            text=read.alloy,
            name=name,
            mode="markers",
            marker=_markers(read, TEMPERATURE_COLOURS[name]),
            hovertemplate="%{text}<br>%{y:.1f}",
        )
    last = read.index[-1] + 1
    return figure.update_xaxes(range=[0.5, last + 0.5], dtick=1 if last <= 20 else None)


def _hysteresis(read: pd.DataFrame, unit: str) -> go.Figure:
    return new_figure(f"Af ({unit})", "H (K)").add_scatter(
        x=read.Af,
        y=read.H,
        error_y=_bars(read, "H") | {"color": GREY},
        text=read.alloy,
        name="",
        mode="markers",
        marker=_markers(read, BLUE),
        hovertemplate=POINT_HOVER,
    )


def _bars(read: pd.DataFrame, name: str) -> dict[str, object]:
    above, below = read[f"{name}_hi"] - read[name], read[name] - read[f"{name}_lo"]
    return {"array": above, "arrayminus": below, "thickness": 1, "width": 0}


def _markers(read: pd.DataFrame, colour: str) -> dict[str, object]:
    symbols = ["circle" if inside else "circle-open" for inside in read.in_domain]
    return {"color": colour, "size": 8, "symbol": symbols}
