"""What a blind study hands to its report."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from martensia.datasets.dataset import TEMPERATURES
from martensia.datasets.holdout import Holdout
from martensia.reports.cycle import CycleView
from martensia.surrogates.model import Model


@dataclass(frozen=True, eq=False)
class ModelEntry:
    """`source` says in words where the model is from. Shipped ones have no `out_of_fold` rows."""

    model: Model
    source: str
    in_use: bool
    out_of_fold: pd.DataFrame | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    """Without the data, `held_out` and `near_scan` are None.

    Attributes:
        held_out, metrics: The hold-out's table and scores.
        looks: How many sets of models have been scored on the hold-out.
        predicted, references: The alloy's Ms to Af and a0, by method and by reference.
        measurements: The alloy's rows in the data.
        scan, near_scan: Predictions along a line in composition, and measurements near it.
    """

    holdout: Holdout
    synthetic: bool
    models: list[ModelEntry]
    held_out: pd.DataFrame | None
    metrics: dict[str, Any]
    looks: int
    cycle: CycleView
    alloy_is_held_out: bool
    predicted: pd.DataFrame
    references: pd.DataFrame
    measurements: pd.DataFrame
    scan_element: str
    scan_balance: str
    scan: pd.DataFrame
    near_scan: pd.DataFrame | None

    def alloy_errors(self) -> pd.DataFrame:
        """Mean absolute error of the four temperatures: methods by references."""
        errors = {
            name: (self.predicted[TEMPERATURES] - reference).abs().mean(axis=1)
            for name, reference in self.references[TEMPERATURES].iterrows()
        }
        return pd.DataFrame(errors, index=self.predicted.index)

    def label(self, method: str) -> str:
        """A method or reference in words, with any training median that it rests on."""
        words, inputs = _LABELS[method]
        return words + self.caveat(*inputs)

    def caveat(self, *targets: str) -> str:
        medians = [it.model.target for it in self.models if it.in_use and it.model.is_median]
        return median_caveat([name for name in targets if name in medians])


_LABELS = {
    "simulated": ("APFC simulation", ("T0", "H")),
    "limits": ("T0 ∓ H/2", ("T0", "H")),
    "direct": ("T0 ∓ H/2 ± width/2", ("T0", "H", "width")),
    "paper_limits": ("Published recipe, T0 ∓ H/2", ()),
    "paper_direct": ("Published recipe, T0 ∓ H/2 ± our width/2", ("width",)),
    "published_simulation": ("The paper's blind simulation", ()),
    "published": ("The paper's reference", ()),
    "data_median": ("Median of our data", ()),
}


def median_caveat(targets: list[str]) -> str:
    return f" (training median for {', '.join(targets)})" if targets else ""
