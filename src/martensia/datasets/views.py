"""The rows that a target learns from, and those among them that it is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from martensia.alloys.treatment import TREATMENT
from martensia.datasets.dataset import TEMPERATURES, Dataset
from martensia.errors import MartensiaError


@dataclass(frozen=True, kw_only=True)
class View:
    """A view of one curated table.

    Attributes:
        quantity: The column to learn.
        classes: Its two values, if it is a class. They become 0 and 1.
        rows: Every row as it is, or medians at zero stress for each composition, or for each
            composition and heat treatment.
        requires: Only rows with these columns are scored.
        where: Column → the value that a row must have.
        scored_elements: If given, only alloys of these elements are scored.
        group_by: What a fold keeps together.
    """

    table: str
    quantity: str
    classes: tuple[str, ...] = ()
    rows: Literal["measurements", "compositions", "treatments"] = "measurements"
    requires: tuple[str, ...] = ()
    where: dict[str, str] = field(default_factory=dict)
    scored_elements: tuple[str, ...] = ()
    group_by: Literal["systems", "alloys"] = "systems"

    def of(self, table: Dataset) -> Dataset:
        if missing := {self.quantity, *self.requires, *self.where} - set(table.records):
            raise MartensiaError(f"the table {self.table} has no column {', '.join(missing)}")
        data = table
        for column, value in self.where.items():
            data = data.take(data.records[column] == value)
        if self.classes:
            codes = {name: float(code) for code, name in enumerate(self.classes)}
            data = data.assign(**{self.quantity: data.records[self.quantity].map(codes)})
        scored = data.records[list(self.requires)].notna().all(axis=1)
        if self.scored_elements:
            others = data.fractions.drop(columns=list(self.scored_elements), errors="ignore")
            scored &= ~others.any(axis=1)
        data = data.assign(scored=scored)
        return data if self.rows == "measurements" else self._medians(data)

    def _medians(self, data: Dataset) -> Dataset:
        data = _with_test_conditions(data)
        data = data.take(data.records[self.quantity].notna())
        standard = data.records.scored & (data.records.stress == 0)
        if self.rows == "treatments":
            treated = data.take(standard & data.records.anneal_temperature.notna())
            return medians(treated, by=TREATMENT).assign(scored=True)
        # A composition with no standard test can still teach, through its least loaded one.
        rest = data.take(~np.isin(data.alloys, data.alloys[standard]))
        rest = rest.take(
            rest.records.load == rest.records.load.groupby(rest.alloys).transform("min")
        )
        return Dataset.concat(
            [medians(data.take(standard)).assign(scored=True), medians(rest).assign(scored=False)]
        )

    def scored(self, data: Dataset) -> np.ndarray:
        return (data.records["scored"] & data.records[self.quantity].notna()).to_numpy()


def medians(data: Dataset, by: Sequence[str] = ()) -> Dataset:
    """One row for each composition, or each composition and `by`, with its `replicates`."""
    keys = data.records[list(by)].assign(alloy=data.alloys)
    group = keys.groupby(["alloy", *by], dropna=False).ngroup()
    grouped = data.records.groupby(group)
    records = pd.concat(
        [
            grouped[["source", "reference"]].first(),
            grouped.median(numeric_only=True).drop(columns="line"),
            grouped.size().rename("replicates"),
        ],
        axis="columns",
    )
    fractions = data.fractions.groupby(group).first()
    return Dataset(fractions.reset_index(drop=True), records.reset_index(drop=True))


def _with_test_conditions(data: Dataset) -> Dataset:
    """Where T0 is missing, the mean of the temperatures that were measured stands in for it.

    `branch` runs from −1 (cooling only) to 1 (heating only), and `edge` from −1 (Mf and As only)
    to 1 (Ms and Af only), so that a model can learn how far such a mean lies from T0.
    """
    temperatures = data.records[TEMPERATURES]
    shares = temperatures.notna().div(temperatures.count(axis=1).clip(lower=1), axis=0)
    return data.assign(
        T0=temperatures.mean(axis=1),
        load=data.records.stress.abs(),
        branch=shares.As + shares.Af - shares.Ms - shares.Mf,
        edge=shares.Ms + shares.Af - shares.Mf - shares.As,
    )
