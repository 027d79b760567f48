"""θ for an alloy, pinned to the model versions behind it."""

import json
from typing import TYPE_CHECKING, Any

import pandas as pd

from martensia.alloys.fractions import to_frame
from martensia.alloys.parsing import parse_composition
from martensia.alloys.tokens import Basis
from martensia.digests import digest
from martensia.errors import MartensiaError
from martensia.physics.theta import Theta
from martensia.workflows.models import ModelSet, describe_pin
from martensia.workflows.properties import THETA, predict_properties

if TYPE_CHECKING:
    from martensia.tracking.runs import Run, Tracker


def predict_theta(models: ModelSet, alloy: str, basis: Basis | None = None) -> Theta:
    """`sources` also holds each interval and, if the alloy is out of domain, the reason."""
    fractions = parse_composition(alloy, basis)
    row = predict_properties(models, to_frame([fractions])).iloc[0]
    targets = [name for name in THETA if name in models.served]
    if row[targets].isna().any():
        raise MartensiaError(f"{alloy} has no complete θ: {row.domain_note}")
    sources = {name: dict(models.served[name].pin) for name in targets}
    for name in targets:
        if f"{name}_lo" in row:
            sources[name]["interval"] = [float(row[f"{name}_lo"]), float(row[f"{name}_hi"])]
    if not row.in_domain:
        sources["domain"] = {"note": row.domain_note}
    composition = {element: round(100 * amount, 8) for element, amount in fractions.items()}
    numbers = row[targets].to_dict()
    return Theta.from_dict(
        numbers | {"alloy": alloy, "composition": composition, "sources": sources}
    )


def is_synthetic(theta: Theta) -> bool:
    return any(source.get("synthetic") for source in theta.sources.values())


def describe_theta(theta: Theta) -> pd.DataFrame:
    """One line for each number: `value`, its 90% `interval` or None, and its `source` in words."""
    lines = {
        name: {"value": value, "interval": pin.get("interval"), "source": describe_pin(pin)}
        for name in THETA
        if (value := getattr(theta, name)) is not None
        for pin in [theta.sources.get(name, {})]
    }
    return pd.DataFrame(lines).T


def log_theta(tracker: "Tracker", theta: Theta) -> "Run":
    """Its page links to each model, its verdict and its data."""
    from martensia.tracking.registry import version_link
    from martensia.tracking.runs import plain

    record, described = theta.to_dict(), describe_theta(theta)
    lines = []
    for name, entry in described.iterrows():
        pin: dict[str, Any] = theta.sources.get(name, {})
        value = entry.value if isinstance(entry.value, str) else f"{entry.value:.5g}"
        parts = [f"**{plain(name)}** = {value}: {entry.source}"]
        if {"name", "version", "run", "verdict_run", "data_run", "data_digest"} <= set(pin):
            parts += [
                version_link(pin["name"], pin["version"]),
                tracker.run_in("surrogates", pin["run"]).link("search"),
                tracker.run_in("verdicts", pin["verdict_run"]).link("verdict"),
                tracker.run_in("data", pin["data_run"]).link(f"data {pin['data_digest']}"),
            ]
        elif "data_digest" in pin:
            parts.append(f"data {plain(str(pin['data_digest']))}")
        lines.append("- " + " · ".join(parts))
    name = f"θ {theta.alloy or 'from a file'}"
    with tracker.run("theta", name, key=digest(record), synthetic=is_synthetic(theta)) as run:
        run.log(
            params={"alloy": theta.alloy, "product": theta.product}
            | {f"{target}_model": source for target, source in described.source.items()},
            metrics=described.value.drop("product").to_dict(),
            description="\n".join(lines),
        )
        run.log_text("theta.json", json.dumps(record, indent=2))
    return run
