"""The page of an alloy under load."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from martensia.physics.shape_memory.polycrystal import History
from martensia.physics.shape_memory.readings import IsobaricLoop
from martensia.reports.figures import BLUE, COLOURS, GREY, RED, add_band, new_figure
from martensia.reports.load_tables import CAPTIONS, constants_table, shown_table
from martensia.reports.page import Page, cell

_TEMPERATURE, _STRESS, _STRAIN = "temperature (K)", "stress (MPa)", "strain (%)"


@dataclass(frozen=True, kw_only=True, eq=False)
class LoadView:
    """`tables`, `histories` and `bands` are by kind of loop: isobaric, minor and superelastic."""

    alloy: str
    origin: str
    synthetic: bool
    tables: dict[str, pd.DataFrame]
    histories: dict[str, list[History]]
    bands: dict[str, list[pd.DataFrame]]
    measured: list[IsobaricLoop]
    described: pd.DataFrame
    notes: list[str]


def load_page(view: LoadView) -> Page:
    page = Page(f"{view.alloy} under load", view.origin, synthetic=view.synthetic)
    for note in view.notes:
        page.warning(note + "." if note.startswith("θ") else f"{note[0].upper()}{note[1:]}.")
    _add_isobaric(page, view)
    if "minor" in view.tables:
        page.heading("Minor loops")
        if view.tables["minor"].stress.any():
            page.figures(_minor_loops(view))
        _add_table(page, view, "minor")
    page.heading("Superelastic loops")
    band = "Shading holds 90% of the ensemble, on loading and on unloading." * bool(view.bands)
    page.figures(_superelastic_loops(view), caption=band)
    _add_table(page, view, "superelastic")
    page.heading("Constants")
    page.table(constants_table(view.described))
    return page


def _add_isobaric(page: Page, view: LoadView) -> None:
    table = view.tables["isobaric"]
    page.heading("At constant stress")
    most = table.loc[table.stress.abs().idxmax()]
    page.highlights(
        (f"{cell(most.strain, '.2f')}%", f"actuation strain at {cell(most.stress)} MPa"),
        (f"{most.work:.1f} J/cm³", "work output there"),
        (f"{cell(most.slope, '.1f')} MPa/K", "Clausius-Clapeyron slope there"),
    )
    caption = "Cooling is the left branch of each loop. Strain is counted from the hot end."
    caption += " Dots are measured." * bool(view.measured)
    if most.stress:  # with no load there is no strain to draw
        page.figures(_isobaric_loops(view), caption=caption)
    if view.bands and most.stress:
        pairs = zip(view.histories["isobaric"], view.bands["isobaric"], strict=True)
        loaded = [_banded_loop(history, band) for history, band in pairs if history.stress[0]]
        caption = (
            "Shading holds 90% of the ensemble at each temperature. Elastic strain is included."
        )
        page.figures(*loaded, caption=caption, columns=2)
    if len(table) > 1:
        page.figures(*_trends(table.sort_values("stress")), columns=2)
    _add_table(page, view, "isobaric")
    if "fit" in view.tables:
        _add_table(page, view, "fit")


def _add_table(page: Page, view: LoadView, kind: str) -> None:
    page.table(shown_table(view.tables[kind]), CAPTIONS[kind])


def _isobaric_loops(view: LoadView) -> go.Figure:
    figure = new_figure(_TEMPERATURE, _STRAIN, height=480)
    histories = view.histories["isobaric"]
    colours = dict(zip((it.stress[0] for it in histories), cycle(COLOURS)))
    for history in histories:
        _add_from_hot(figure, history, colours[history.stress[0]], f"{history.stress[0]:g} MPa")
    for loop in view.measured:
        near = [it for stress, it in colours.items() if np.isclose(stress, loop.stress, rtol=0.02)]
        figure.add_scatter(
            x=loop.temperature,
            y=100 * (loop.strain - (loop.strain.max() if loop.stress < 0 else loop.strain.min())),
            mode="markers",
            marker={"size": 3, "color": [*near, GREY][0]},
            name=f"measured, {loop.stress:.0f} MPa",
        )
    return figure


def _banded_loop(history: History, band: pd.DataFrame) -> go.Figure:
    figure = new_figure(_TEMPERATURE, _STRAIN, title=f"{history.stress[0]:g} MPa", height=300)
    _add_bands(figure, band, ("cooling", "heating"))
    _add_line(figure, history.temperature, 100 * history.strain, GREY, "central θ")
    return figure.update_layout(margin_t=60)


def _trends(table: pd.DataFrame) -> tuple[go.Figure, go.Figure]:
    diagram = new_figure(_TEMPERATURE, _STRESS, height=340)
    for name, branch, colour in (("M50", "cooling", BLUE), ("A50", "heating", RED)):
        label = f"half-way on {branch}"
        diagram.add_scatter(x=table[name], y=table.stress, name=label, line_color=colour)
    strain = new_figure(_STRESS, f"actuation {_STRAIN}", height=340)
    strain.add_scatter(x=table.stress, y=table.strain)
    return diagram, strain


def _minor_loops(view: LoadView) -> go.Figure:
    minor = view.histories["minor"]
    stress = minor[0].stress[0]
    major = next(it for it in view.histories["isobaric"] if it.stress[0] == stress)
    figure = new_figure(_TEMPERATURE, _STRAIN)
    _add_from_hot(figure, major, GREY, f"full loop at {stress:g} MPa")
    for history, colour in zip(minor, cycle(COLOURS)):
        _add_from_hot(figure, history, colour, f"to {history.fraction.max():.0%} martensite")
    return figure


def _superelastic_loops(view: LoadView) -> go.Figure:
    figure = new_figure(_STRAIN, _STRESS, height=480)
    for band in view.bands.get("superelastic", []):
        _add_bands(figure, band, ("loading", "unloading"))
    for trace in figure.data:  # here the control is on the upright axis
        trace.update(x=trace.y, y=trace.x, showlegend=False)
    for history in view.histories["superelastic"]:
        name, colour = ("tension", BLUE) if history.stress[1] > 0 else ("compression", RED)
        name += f" at {history.temperature[0]:g} K"
        _add_line(figure, 100 * history.strain, history.stress, colour, name)
    return figure


def _add_bands(figure: go.Figure, band: pd.DataFrame, names: tuple[str, str]) -> None:
    for (_, ends), name, colour in zip(band.groupby("branch"), names, (BLUE, RED), strict=True):
        add_band(figure, ends.control, ends.lo, ends.hi, colour, name)


def _add_from_hot(figure: go.Figure, history: History, colour: str, name: str) -> None:
    _add_line(figure, history.temperature, 100 * (history.strain - history.strain[0]), colour, name)


def _add_line(figure: go.Figure, x: np.ndarray, y: np.ndarray, colour: str, name: str) -> None:
    figure.add_scatter(x=x, y=y, mode="lines", line_color=colour, name=name)
