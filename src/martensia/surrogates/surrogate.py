"""A fitted surrogate: its inputs, and the predictor that reads them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from martensia.alloys import descriptors
from martensia.alloys.elastic import elastic_descriptors
from martensia.alloys.sublattice import site_basics, sublattice_descriptors
from martensia.alloys.treatment import TREATMENT, treatment_descriptors
from martensia.errors import MartensiaError
from martensia.surrogates.predictors import Array, Linear, Predictor

Block = tuple[Array, list[str]]


@dataclass(frozen=True, eq=False)
class Alloys:
    """What a prediction is asked for. Descriptors are computed once and shared between models."""

    fractions: pd.DataFrame
    conditions: pd.DataFrame | None = None
    _blocks: dict[str, Block] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.fractions)

    def amounts(self, elements: tuple[str, ...]) -> Array:
        return self.fractions.reindex(columns=list(elements), fill_value=0.0).to_numpy()

    def given(self, names: list[str]) -> pd.DataFrame:
        """These conditions, NaN where they are not given."""
        known = pd.DataFrame(index=range(len(self))) if self.conditions is None else self.conditions
        return known.reindex(columns=names).reset_index(drop=True).astype(float)

    def table(self, name: str) -> pd.DataFrame:
        values, labels = self.describe(name)
        return pd.DataFrame(values, columns=labels)

    def describe(self, name: str) -> Block:
        if name not in self._blocks:
            self._blocks[name] = DESCRIPTORS[name](self)
        return self._blocks[name]


def _labelled(table: pd.DataFrame) -> Block:
    return table.to_numpy(dtype=float), list(table.columns)


# Descriptor sets with nothing to fit.
DESCRIPTORS: dict[str, Callable[[Alloys], Block]] = {
    "compact": lambda alloys: (
        descriptors.compact_statistics(alloys.fractions),
        descriptors.compact_labels(),
    ),
    "jarvis": lambda alloys: (
        descriptors.jarvis_statistics(alloys.fractions),
        descriptors.jarvis_labels(),
    ),
    "sublattice": lambda alloys: _labelled(sublattice_descriptors(alloys.fractions)),
    "sites": lambda alloys: _labelled(site_basics(alloys.fractions, alloys.table("sublattice"))),
    "elastic": lambda alloys: _labelled(elastic_descriptors(alloys.fractions)),
    "treatment": lambda alloys: _labelled(
        treatment_descriptors(alloys.given(TREATMENT), alloys.table("sublattice")["Ni-site excess"])
    ),
    # How a row departs from all four temperatures at zero stress. A prediction has zeros.
    "test": lambda alloys: _labelled(alloys.given(["load", "branch", "edge"]).fillna(0.0)),
}


@dataclass(frozen=True, eq=False)
class Described:
    """Columns are picked by label, so a set may grow without changing what a stored model reads."""

    name: str
    labels: tuple[str, ...]

    def __call__(self, alloys: Alloys) -> Block:
        values, labels = alloys.describe(self.name)
        if tuple(labels) == self.labels:
            return values, labels
        if lost := set(self.labels) - set(labels):
            raise MartensiaError(f"a model needs the unknown descriptor {min(lost)!r}: retrain it")
        return values[:, pd.Index(labels).get_indexer(self.labels)], list(self.labels)


@dataclass(frozen=True, eq=False)
class Fractions:
    elements: tuple[str, ...]

    def __call__(self, alloys: Alloys) -> Block:
        return alloys.amounts(self.elements), list(self.elements)


@dataclass(frozen=True, eq=False)
class Recovered:
    """A table's composition statistics, from element constants found by least squares."""

    elements: tuple[str, ...]
    statistics: dict[str, Linear]

    def __call__(self, alloys: Alloys) -> Block:
        amounts = np.ascontiguousarray(alloys.amounts(self.elements))
        columns = [statistic(amounts) for statistic in self.statistics.values()]
        return np.column_stack(columns), list(self.statistics)


@dataclass(frozen=True, eq=False)
class Stacked:
    """Predictions of other quantities."""

    surrogates: dict[str, "Surrogate"]

    def __call__(self, alloys: Alloys) -> Block:
        columns = [surrogate.predict(alloys) for surrogate in self.surrogates.values()]
        return np.column_stack(columns), [f"predicted {name}" for name in self.surrogates]


@dataclass(frozen=True, eq=False)
class Classified(Stacked):
    """Predicted classes, as 0 or 1. The model that reads them was fitted on the measured ones."""

    def __call__(self, alloys: Alloys) -> Block:
        probabilities, labels = super().__call__(alloys)
        return np.floor(probabilities + 0.5), labels


Source = Described | Fractions | Recovered | Stacked


@dataclass(frozen=True, eq=False)
class Surrogate:
    sources: tuple[Source, ...]
    predictor: Predictor

    def inputs(self, alloys: Alloys) -> Block:
        blocks = [source(alloys) for source in self.sources]
        values = np.hstack([np.empty((len(alloys), 0)), *(block[0] for block in blocks)])
        return np.ascontiguousarray(values), [label for block in blocks for label in block[1]]

    def predict(self, alloys: Alloys) -> Array:
        """NaN for an alloy that has no value of some input."""
        inputs = self.inputs(alloys)[0]
        return np.where(np.isnan(inputs).any(axis=1), np.nan, self.predictor(inputs))
