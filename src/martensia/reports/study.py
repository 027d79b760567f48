"""The report of a blind study."""

import pandas as pd
import plotly.graph_objects as go

from martensia.alloys.treatment import TREATMENT
from martensia.datasets.dataset import TEMPERATURES
from martensia.reports.cycle import add_cycle
from martensia.reports.figures import (
    GREY,
    TEMPERATURE_COLOURS,
    new_figure,
    parity,
    with_unit,
)
from martensia.reports.findings import Findings
from martensia.reports.page import Page, cell
from martensia.reports.scan import line_figure
from martensia.reports.surrogates import add_gate, add_parity


def study_page(findings: Findings) -> Page:
    holdout, alloy = findings.holdout, findings.cycle.theta.alloy
    page = Page(
        f"Blind study of {holdout.system}",
        f"No model here has seen {holdout.system}, or an alloy within {holdout.margin:g} at.% of "
        f"it. The simulated alloy is {alloy}.",
        synthetic=findings.synthetic,
    )
    page.heading("Blind errors")
    if findings.held_out is None:
        page.warning(
            "The data could not be reached, and models hold no measured values. So this page has "
            "no errors for the held-out compositions and no measured points."
        )
    else:
        _add_headline(page, findings)
        _add_compositions(page, findings, findings.held_out)
        _add_targets(page, findings)
    add_gate(page, findings.models)
    add_parity(page, findings.models)
    _add_alloy(page, findings)
    add_cycle(page, findings.cycle)
    _add_scan(page, findings)
    return page


def _add_headline(page: Page, findings: Findings) -> None:
    every, exact = findings.metrics["all"], findings.metrics["exact"]
    system, looks = findings.holdout.system, findings.looks
    page.text(
        f"Mean absolute error (MAE) of Ms, Mf, As and Af over all {every['compositions']} held-out "
        "compositions that have the four at zero stress, each against the median of its "
        f"measurements. Of these, {exact['compositions']} are exactly {system}."
    )
    page.highlights(
        *(
            (f"{cell(every['methods'][method]['mae'], '.1f')} K", findings.label(method))
            for method in ("simulated", "direct", "paper_limits")
        ),
        (
            f"{every['coverage']:.0%}",
            f"of measurements lie in the 90% interval, {every['interval_width']:.0f} K wide",
        ),
    )
    rows = [
        {"Method": findings.label(method), "MAE": errors["mae"]}
        | {name: errors[f"mae_{name}"] for name in TEMPERATURES}
        | {"Bias": errors["bias"], f"MAE, exactly {system}": exact["methods"][method]["mae"]}
        for method, errors in every["methods"].items()
    ]
    page.table(
        pd.DataFrame(rows),
        "In K. Bias is the mean of predicted − measured. The published recipe is fitted on the "
        "same training rows, and each of its lines compares with ours of the same formula.",
        number_format=".1f",
    )
    page.text(
        f"Hold-out evaluations of {system} in this tracking store: {looks}. Each new set of "
        "models counts once. Choosing between them by these errors would end the blindness."
    )


def _add_compositions(page: Page, findings: Findings, held: pd.DataFrame) -> None:
    def points(method: str, name: str) -> pd.DataFrame:
        columns = {f"measured_{name}": "measured", f"{method}_{name}": "predicted"}
        return held.rename(columns=columns)

    figures = [
        parity(
            {name: points(method, name) for name in TEMPERATURES},
            title=findings.label(method),
            unit="K",
            height=460,
            colours=TEMPERATURE_COLOURS,
        )
        for method in ("simulated", "paper_limits")
    ]
    page.figures(*figures, columns=2, caption="Every held-out composition.")
    table = pd.DataFrame({"Alloy": held.alloy, "Rows": held.replicates})
    for name in TEMPERATURES:
        table[f"{name} measured"] = held[f"measured_{name}"]
        table[f"{name} simulated"] = held[f"simulated_{name}"]
    for method in ("simulated", "direct", "paper_limits"):
        errors = [(held[f"{method}_{n}"] - held[f"measured_{n}"]).abs() for n in TEMPERATURES]
        table[f"MAE, {findings.label(method)}"] = sum(errors) / len(errors)
    table["In domain"] = held.in_domain
    caption = f"The {len(held)} compositions one by one, in K"
    page.table(table, caption, number_format=".0f", folded=True)


def _add_targets(page: Page, findings: Findings) -> None:
    sources = {it.model.target: it.source for it in findings.models if it.in_use}
    rows = [
        {
            "Target": with_unit(name),
            "Held-out rows": scores["rows"],
            "Score": "MAE" if metric == "mae" else metric,
            "Model": scores[metric],
            "Training median": scores[f"median_{metric}"],
            "Source": sources[name],
        }
        for name, scores in findings.metrics["targets"].items()
        for metric in ["mae" if "mae" in scores else "accuracy"]
    ]
    caption = "Blind scores of each target that has held-out values."
    page.table(pd.DataFrame(rows), caption, number_format="#.3g")


def _add_alloy(page: Page, findings: Findings) -> None:
    alloy, measured = str(findings.cycle.theta.alloy), findings.measurements
    page.heading(alloy)
    if not findings.alloy_is_held_out:
        page.warning(
            f"{alloy} is not in the held-out system {findings.holdout.system}. The models may "
            "have seen it, so what follows is not a blind result."
        )
    table = pd.concat([findings.references, findings.predicted]).rename(index=findings.label)
    table["a0"] = [cell(value, ".4f") for value in table.a0]
    table.loc[findings.label("simulated"), "a0"] += findings.caveat("a0")
    for reference, errors in findings.alloy_errors().rename(index=findings.label).items():
        table[f"MAE against {findings.label(reference).lower()}"] = errors
    page.table(table.rename(columns=with_unit).reset_index(names=""), number_format=".1f")
    if findings.references.empty:
        page.text("There is no measured reference for this alloy.")
    if len(measured) > 1:
        treatments = len(measured[TREATMENT].drop_duplicates())
        page.text(
            f"The data has {len(measured)} measurements of this composition (distinct recorded "
            f"treatments: {treatments}). Their Ms runs from {measured.Ms.min():.0f} to "
            f"{measured.Ms.max():.0f} K and their Af from {measured.Af.min():.0f} to "
            f"{measured.Af.max():.0f} K. Ageing moves these temperatures, and a prediction from "
            "composition alone cannot follow it."
        )
        page.figures(_spread(findings), caption="Point at a measurement for its heat treatment.")


def _spread(findings: Findings) -> go.Figure:
    measured = findings.measurements
    figure = new_figure("temperature (K)", "", height=320)
    treatments = [
        "\n".join(f"{with_unit(name)}: {cell(value)}" for name, value in row.items())
        for _, row in measured[TREATMENT].iterrows()
    ]
    figure.add_scatter(
        x=measured[TEMPERATURES].to_numpy().ravel(),
        y=TEMPERATURES * len(measured),
        text=[each for each in treatments for _ in TEMPERATURES],
        name="Measurements",
        mode="markers",
        marker={"color": GREY, "size": 7, "opacity": 0.5},
        hovertemplate="%{x:.1f} K<br>%{text}",
    )
    marked = pd.concat([findings.references, findings.predicted.loc[["simulated"]]])[TEMPERATURES]
    for (name, kelvin), symbol in zip(marked.iterrows(), ("diamond", "square", "x"), strict=False):
        marker = {"symbol": symbol, "size": 11}
        figure.add_scatter(
            x=kelvin, y=TEMPERATURES, name=findings.label(name), mode="markers", marker=marker
        )
    return figure


def _add_scan(page: Page, findings: Findings) -> None:
    element, near = findings.scan_element, findings.near_scan
    page.heading(f"Along {element}")
    caption = f"{element} replaces {findings.scan_balance} in {findings.cycle.theta.alloy}."
    if near is not None and len(near):
        caption += (
            " Measured points are medians of alloys whose other elements differ from the line's "
            f"by {near.offset.max():.2g} at.% or less in all."
        )
    if len(outside := findings.scan[f"{element} at.%"][~findings.scan.in_domain]):
        caption += f" Outside the models' domain: {', '.join(map(cell, outside))} at.%."
    page.figures(*(_scan(findings, name) for name in ("Ms", "Af")), caption=caption, columns=2)


def _scan(findings: Findings, name: str) -> go.Figure:
    return line_figure(
        findings.scan,
        findings.near_scan,
        findings.scan_element,
        name,
        title=with_unit(name),
        predicted=findings.label("direct"),
        simulated=findings.label("simulated"),
        height=500,
    )
