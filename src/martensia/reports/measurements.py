"""The page that shows what was read from a sheet of measurements."""

import pandas as pd

from martensia.datasets.dataset import TEMPERATURES
from martensia.reports.figures import TEMPERATURE_COLOURS, new_figure, with_unit
from martensia.reports.page import Page


def labelled(rows: pd.DataFrame) -> pd.DataFrame:
    """With units in the header, and without the columns that are empty."""
    filled = rows.loc[:, (rows.notna() & (rows != "")).any()]
    return filled.rename(columns=with_unit)


def add_problems(page: Page, problems: pd.DataFrame) -> None:
    if len(problems):
        page.heading("Problems")
        page.table(problems, "These rows were left out. Lines count as in the file.")


def import_page(
    sheet: str, summary: str, understood: str, rows: pd.DataFrame, problems: pd.DataFrame
) -> Page:
    page = Page(f"Measurements in {sheet}", understood)
    counts = rows.status.value_counts()
    page.highlights(
        (str(counts.get("new", 0)), "new rows"),
        (str(counts.get("known", 0)), "rows stored before"),
        (str(problems.line.nunique()), "rows left out"),
    )
    page.text(summary)
    add_problems(page, problems)
    page.heading("What was read")
    page.table(labelled(rows.drop(columns=["note", "no_transformation"])), number_format=".5g")
    if len(noted := rows[rows.no_transformation | (rows.note != "")]):
        page.table(labelled(noted[["line", "alloy", "no_transformation", "note"]]))
    if measured := [name for name in TEMPERATURES if rows[name].notna().any()]:
        figure = new_figure("line of the sheet", "temperature (K)")
        for name in measured:
            figure.add_scatter(
                x=rows.line,
                y=rows[name],
                text=rows.alloy,
                name=name,
                mode="markers",
                marker={"size": 8, "color": TEMPERATURE_COLOURS[name]},
                hovertemplate="%{text}<br>line %{x}: %{y:.1f} K",
                showlegend=True,
            )
        figure.update_xaxes(dtick=1 + int(rows.line.max() - rows.line.min()) // 20)
        page.figures(figure, caption="A point far from its neighbours may be a typing slip.")
    return page
