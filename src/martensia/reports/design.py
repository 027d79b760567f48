"""The page of a design: the short list, the trade-offs behind it, and what to measure next."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from martensia.reports.design_table import readable
from martensia.reports.figures import BLUE, GREEN, GREY, POINT_HOVER, RED, new_figure
from martensia.reports.page import Page

_NUMBERED = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class DesignView:
    """Frames and windows are in the units of `titles`.

    Attributes:
        outcome: What was found, in a sentence. `met` is False if that is only what came nearest.
        others: A sample of the alloys that were searched.
        titles: Each property of the specification → its name, unit and any caveat, in words.
    """

    subject: str
    about: str
    outcome: str
    met: bool
    candidates: pd.DataFrame
    experiments: pd.DataFrame
    others: pd.DataFrame
    titles: Mapping[str, str]
    windows: Mapping[str, tuple[float, float]]
    objectives: list[str]


def design_page(view: DesignView) -> Page:
    page = Page(f"Design for {view.subject}", view.about)
    (page.text if view.met else page.warning)(view.outcome)
    page.heading("Alloys to melt" if view.met else "What came nearest")
    caption = "Brackets hold 90% intervals. The chance is that of meeting every window at once."
    if view.met:
        caption += " In front 1, no other listed alloy is better on the chance and all objectives."
    _add_list(page, view.candidates, view, caption)
    numbers = [name for name in view.titles if f"{name}_lo" in view.candidates]
    page.figures(
        *(_intervals(view, name) for name in numbers),
        columns=min(len(numbers), 2),
        caption="Predictions with their 90% intervals. A window is shaded green.",
    )
    page.heading("Trade-offs")
    traded = view.objectives or numbers
    page.figures(
        *(_trade_off(view, name) for name in traded),
        columns=min(len(traded), 2),
        caption="Numbers mark the first ranks. Point at an alloy for its composition.",
    )
    if len(view.experiments):
        page.heading("Experiments that would teach the most")
        caption = (
            "Chosen for their promise, and for being unlike the training alloys and each other."
        )
        _add_list(page, view.experiments, view, caption)
    return page


def _add_list(page: Page, alloys: pd.DataFrame, view: DesignView, caption: str) -> None:
    unbroken = readable(alloys, view.titles).replace(" ", "\N{NO-BREAK SPACE}", regex=True)
    page.table(unbroken, caption)
    if len(beyond := alloys[alloys.extrapolated != ""]):
        caption = (
            f"Properties outside the specification are extrapolated for {len(beyond)} of these"
        )
        page.table(beyond[["rank", "alloy", "extrapolated"]], caption, folded=True)


def _intervals(view: DesignView, name: str) -> go.Figure:
    alloys = view.candidates
    figure = new_figure(view.titles[name], "", height=110 + 26 * len(alloys))
    value, low, high = (alloys[name + end] for end in ("", "_lo", "_hi"))
    figure.add_scatter(
        x=value,
        y=alloys.alloy,
        error_x={"array": high - value, "arrayminus": value - low, "thickness": 1.5, "width": 0},
        mode="markers",
        marker={"color": BLUE, "size": 8},
        hovertemplate="%{y}<br>%{x:.4g}<extra></extra>",
    )
    if name in view.windows:
        start, stop = view.windows[name]
        figure.add_vrect(
            x0=start if start > float("-inf") else min(low.min(), stop),
            x1=stop if stop < float("inf") else max(high.max(), start),
            fillcolor=GREEN,
            opacity=0.13,
            line_width=0,
            layer="below",
        )
    return figure.update_yaxes(autorange="reversed")


def _trade_off(view: DesignView, name: str) -> go.Figure:
    figure = new_figure(view.titles[name], "chance of meeting the specification", height=460)
    for label, alloys, marker in (
        ("Searched (a sample)", view.others, {"color": GREY, "size": 4, "opacity": 0.35}),
        ("Experiments", view.experiments, {"color": RED, "size": 12, "symbol": "diamond-open"}),
        ("Listed", view.candidates, {"color": BLUE, "size": 9}),
    ):
        figure.add_scatter(
            x=alloys[name],
            y=alloys.probability,
            text=alloys.alloy,
            name=label,
            mode="markers",
            marker=marker,
            hovertemplate=POINT_HOVER,
        )
    listed = view.candidates.head(_NUMBERED)
    figure.add_scatter(
        x=listed[name],
        y=listed.probability,
        text=listed["rank"].astype(str),
        mode="text",
        textposition="top left",
        showlegend=False,
        hoverinfo="skip",
    )
    return figure.update_yaxes(tickformat=".0%", rangemode="tozero")
