"""The page of `martensia crystal`."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from martensia.physics.crystallography.analysis import DIRECTIONS, Crystallography
from martensia.physics.crystallography.recoverable import strain_along
from martensia.reports import crystal_tables as tables
from martensia.reports.figures import COLOURS, GREY, INK, new_figure
from martensia.reports.page import Page

_MAP_POINTS = 161
_POLES = DIRECTIONS | {"[100]": (1, 0, 0), "[010]": (0, 1, 0)}


def add_crystal(
    page: Page, crystal: Crystallography, notes: Sequence[str], warnings: Sequence[str]
) -> None:
    record = crystal.to_dict()
    page.highlights(*tables.headlines(record))
    for warning in warnings:
        page.warning(warning)
    page.text(" ".join([f"{tables.stretches_in_words(record)}.", *notes]))
    variants = tables.variant_table(record)
    page.table(variants, "The stretch tensors, in B2 axes", number_format=".4f", folded=True)
    page.heading("Twins")
    page.table(
        tables.twin_table(record),
        "Indices are the martensite's. The cofactor conditions are λ2 = 1, CC2 = 0 and CC3 ≥ 0: "
        "where all three hold, the twin fits the parent at every fraction.",
        number_format=".4f",
    )
    page.heading("Habit planes")
    if crystal.habit_planes:
        page.table(tables.habit_table(record), number_format=".4f")
        page.figures(
            _pole_figure(crystal, record),
            caption="Habit-plane normals in stereographic projection about the parent's [001].",
        )
    else:
        page.text("No laminate of two variants fits the parent.")
    page.heading("Recoverable strain")
    page.table(
        tables.strain_table(record),
        "Directions are the parent's. The first two columns are for the best single variant, and "
        "the twinned ones for the best habit-plane plate. Sachs lets every grain ignore its "
        "neighbours. Taylor makes every grain take the same strain.",
        number_format=".2f",
    )
    page.figures(
        *_strain_maps(crystal),
        caption="The best single variant, for each direction of loading. [001] is the centre.",
        columns=2,
    )


def _pole_figure(crystal: Crystallography, record: tables.Record) -> go.Figure:
    figure = _stereogram("", height=620)
    systems: dict[int | None, list[np.ndarray]] = {}
    for number, family in crystal.habit_families():
        systems.setdefault(number, []).extend(plane.normal for plane in family)
    for index, (number, normals) in enumerate(systems.items()):
        x, y = _project(np.array(normals))
        figure.add_scatter(
            x=x,
            y=y,
            text=["({:.4f}, {:.4f}, {:.4f})".format(*each) for each in normals],
            name=tables.twin_name(record, number),
            mode="markers",
            marker={"size": 7, "opacity": 0.8, "color": COLOURS[index % len(COLOURS)]},
            hoverinfo="text",
        )
    return figure


def _strain_maps(crystal: Crystallography) -> list[go.Figure]:
    axis = np.linspace(-1, 1, _MAP_POINTS)
    x, y = np.meshgrid(axis, axis)
    directions = np.dstack([2 * x, 2 * y, 1 - x**2 - y**2])
    figures = []
    strains = strain_along(crystal.variants, directions)
    for title, strain in zip(("Tension (%)", "Compression (%)"), strains, strict=True):
        figure = _stereogram(title, height=460)
        figure.add_heatmap(
            x=axis,
            y=axis,
            z=np.where(directions[..., 2] >= 0, 100 * strain, np.nan).astype(np.float32),
            colorscale="YlGnBu" if title.startswith("Tension") else "YlGnBu_r",
            colorbar={"thickness": 12, "len": 0.8},
            hovertemplate="%{z:.2f}%<extra></extra>",
            hoverongaps=False,
        )
        figures.append(figure)
    return figures


def _stereogram(title: str, height: int) -> go.Figure:
    figure = new_figure("", "", title=title, height=height)
    figure.update_xaxes(visible=False, range=[-1.15, 1.2], constrain="domain")
    figure.update_yaxes(visible=False, range=[-1.1, 1.15], scaleanchor="x", constrain="domain")
    figure.update_layout(margin={"l": 10, "b": 10})
    figure.add_shape(type="circle", x0=-1, y0=-1, x1=1, y1=1, line={"color": GREY, "width": 2})
    x, y = _project(np.array(list(_POLES.values()), float))
    marker = {"symbol": "cross", "color": INK, "size": 7, "line": {"color": "white", "width": 1}}
    figure.add_scatter(x=x, y=y, mode="markers", marker=marker, showlegend=False, hoverinfo="skip")
    # Habit planes crowd round the centre, so it has no label.
    for name, at_x, at_y in list(zip(_POLES, x, y, strict=True))[1:]:
        figure.add_annotation(
            x=at_x, y=at_y, text=name, showarrow=False, yshift=14, bgcolor="rgba(255,255,255,0.75)"
        )
    return figure


def _project(vectors: np.ndarray) -> np.ndarray:
    """(x, y) of each vector's line, where it meets the upper hemisphere."""
    upward = np.where(vectors[:, 2:] < 0, -vectors, vectors)
    return upward[:, :2].T / (np.linalg.norm(upward, axis=1) + upward[:, 2])
