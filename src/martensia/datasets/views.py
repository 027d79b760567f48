"""The rows that a target learns from, and those among them that it is scored on."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from martensia.datasets.dataset import Dataset
from martensia.errors import MartensiaError


@dataclass(frozen=True, kw_only=True)
class View:
    """A view of one curated table.

    Attributes:
        quantity: The column to learn.
        classes: Its two values, if it is a class. They become 0 and 1.
        rows: Every row as it is, or the median for each composition at zero stress.
        requires: Rows without these columns are left out.
        where: Column → the value that a row must have.
        scored_elements: If given, only alloys of these elements are scored.
    """

    table: str
    quantity: str
    classes: tuple[str, ...] = ()
    rows: Literal["measurements", "compositions"] = "measurements"
    requires: tuple[str, ...] = ()
    where: dict[str, str] = field(default_factory=dict)
    scored_elements: tuple[str, ...] = ()

    def of(self, table: Dataset) -> Dataset:
        if missing := {self.quantity, *self.requires, *self.where} - set(table.records):
            raise MartensiaError(f"the table {self.table} has no column {', '.join(missing)}")
        data = table.take(table.records[list(self.requires)].notna().all(axis=1))
        for column, value in self.where.items():
            data = data.take(data.records[column] == value)
        if self.classes:
            codes = {name: float(code) for code, name in enumerate(self.classes)}
            data = data.assign(**{self.quantity: data.records[self.quantity].map(codes)})
        if self.rows == "compositions":
            measured = data.records[self.quantity].notna() & (data.records["stress"] == 0)
            data = medians(data.take(measured))
        others = data.fractions.drop(columns=list(self.scored_elements), errors="ignore")
        return data.assign(scored=~others.any(axis=1) if self.scored_elements else True)

    def scored(self, data: Dataset) -> np.ndarray:
        return (data.records["scored"] & data.records[self.quantity].notna()).to_numpy()


def medians(data: Dataset) -> Dataset:
    """One row for each composition, in alphabetical order, with its number of `replicates`."""
    grouped = data.records.groupby(data.alloys)
    records = pd.concat(
        [
            grouped[["source", "reference"]].first(),
            grouped.median(numeric_only=True).drop(columns="line"),
            grouped.size().rename("replicates"),
        ],
        axis="columns",
    )
    fractions = data.fractions.groupby(data.alloys).first()
    return Dataset(fractions.reset_index(drop=True), records.reset_index(drop=True))
