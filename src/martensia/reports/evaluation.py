"""The page that sets the models' predictions against a sheet of measurements."""

import pandas as pd

from martensia.reports.figures import BLUE, ORANGE, parity, unit_of, with_unit
from martensia.reports.measurements import add_problems
from martensia.reports.page import Page, cell

NEW, TRAINED = "new", "in training"


def readable_summary(summary: pd.DataFrame) -> pd.DataFrame:
    return summary.assign(
        quantity=summary.quantity.map(with_unit),
        coverage=[cell(share, ".0%") for share in summary.coverage],
    ).rename(columns={"mae": "MAE", "coverage": "within 90% interval"})


def evaluation_page(
    sheet: str,
    models: str,
    errors: pd.DataFrame,
    summary: pd.DataFrame,
    problems: pd.DataFrame,
    notes: list[str],
) -> Page:
    page = Page(f"The models against {sheet}", models)
    for note in notes:
        page.warning(note)
    page.heading("Errors")
    page.table(
        readable_summary(summary),
        "Bias is predicted minus measured. Only compositions that are new to a model test it.",
        number_format=".3g",
    )
    figures = [
        parity(
            dict(iter(rows.groupby("compositions"))),
            title=with_unit(name),
            unit=unit_of(name),
            height=320,
            colours={NEW: BLUE, TRAINED: ORANGE},
        ).update_traces(marker={"size": 8, "opacity": 0.8})
        for name, rows in errors.groupby("quantity", sort=False)
    ]
    caption = "Blue: a composition that is new to the model. Orange: one that it was trained on."
    page.figures(*figures, caption=caption, columns=3)
    add_problems(page, problems)
    page.heading("Each measurement")
    each = errors.assign(quantity=errors.quantity.map(with_unit))
    page.table(each.rename(columns=lambda it: it.replace("_", " ")), "All rows", folded=True)
    return page
