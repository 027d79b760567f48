"""Fit a recipe. Everything that is learned from data is learned here, from the rows given."""

import inspect
import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context

from martensia.alloys.sublattice import EXCESS_AT_HALF, nickel_excess
from martensia.datasets.dataset import Dataset
from martensia.datasets.readers import TABLE_STATISTICS
from martensia.errors import MartensiaError
from martensia.surrogates.export import export, unstandardised
from martensia.surrogates.predictors import Array, Linear, Predictor
from martensia.surrogates.recipe import Family, Recipe
from martensia.surrogates.surrogate import (
    DESCRIPTORS,
    Alloys,
    Classified,
    Described,
    Fractions,
    Recovered,
    Source,
    Stacked,
    Surrogate,
)
from martensia.validation.folds import assign_folds
from martensia.validation.metrics import balancing_weights

STACKING_FOLDS = 4


def alloys_of(data: Dataset) -> Alloys:
    return Alloys(data.fractions, data.records)


def fit(
    recipe: Recipe,
    data: Dataset,
    quantity: str,
    families: dict[str, Family],
    *,
    classes: bool = False,
    group_by: str = "systems",
) -> Surrogate:
    """`data` may hold rows without the quantity: they serve recovered and stacked inputs."""
    usable = data.records[quantity].notna()
    if recipe.rows == "scored":
        usable &= data.records["scored"]
    if not usable.any():
        raise MartensiaError(f"there are no rows with {quantity} to learn from")
    training = data.take(usable)
    alloys = alloys_of(training)
    sources, blocks = [], []
    for name in recipe.descriptors.split("+"):
        source = _source(name, recipe, data, alloys, families)
        sources.append(source)
        if isinstance(source, Classified):
            blocks.append(_coded(data, recipe.stack).records.loc[usable, list(recipe.stack)])
        elif isinstance(source, Stacked):
            blocks.append(_out_of_fold(recipe.stack, data, training, families))
        else:
            blocks.append(source(alloys)[0])
    inputs = np.hstack(blocks)
    # A row with a gap in its inputs cannot be learned from. Scoring one gives NaN, which fails.
    complete = ~np.isnan(inputs).any(axis=1)
    output = training.records[quantity].to_numpy(float)[complete]
    weights = balancing_weights(output) if classes else None
    if recipe.scatter:
        excess = np.maximum(nickel_excess(training.fractions)[complete] - EXCESS_AT_HALF, 0)
        weights = (1 if weights is None else weights) / (1 + recipe.scatter * excess) ** 2
    predictor = _fit_estimator(
        recipe.family_in(families),
        recipe.params,
        inputs[complete],
        output,
        {"sample_weight": weights, "groups": getattr(training, group_by)[complete]},
    )
    return Surrogate(tuple(sources), predictor)


def constant(value: float) -> Surrogate:
    return Surrogate((), Linear(np.empty(0), value))


def _source(
    name: str, recipe: Recipe, data: Dataset, training: Alloys, families: dict[str, Family]
) -> Source:
    if name in DESCRIPTORS:
        return Described(name, tuple(training.describe(name)[1]))
    if name == "fractions":
        return Fractions(tuple(training.fractions.columns))
    if name == "recovered":
        return _recover(data)
    if name == "stacked":
        return _stack(recipe.stack, data, families)
    if name == "classified":
        return Classified(
            _stack(recipe.stack, _coded(data, recipe.stack), families, True).surrogates
        )
    known = ", ".join([*DESCRIPTORS, "fractions", "recovered", "stacked", "classified"])
    raise MartensiaError(f"unknown descriptor set {name} (known: {known})")


def _recover(data: Dataset) -> Recovered:
    """Centring makes an element that the table lacks take the table's mean, rather than zero."""
    tabulated = data.take(data.records.reindex(columns=TABLE_STATISTICS).notna().all(axis=1))
    if not len(tabulated):
        raise MartensiaError("this table has no composition statistics to recover")
    values = tabulated.records[TABLE_STATISTICS].to_numpy(float)
    means = values.mean(axis=0)
    constants = np.linalg.lstsq(tabulated.fractions.to_numpy(), values - means)[0]
    return Recovered(
        tuple(tabulated.fractions.columns),
        {
            name: Linear(np.ascontiguousarray(column), float(mean))
            for name, column, mean in zip(TABLE_STATISTICS, constants.T, means, strict=True)
        },
    )


def _coded(data: Dataset, names: Iterable[str]) -> Dataset:
    """With the classes in these columns as 0 and 1."""
    codes = {name: pd.factorize(data.records[name], sort=True)[0] for name in names}
    return data.assign(**{name: np.where(it < 0, np.nan, it) for name, it in codes.items()})


def _stack(
    stack: Mapping[str, Recipe], data: Dataset, families: dict[str, Family], classes: bool = False
) -> Stacked:
    if not stack:
        raise MartensiaError("stacked inputs need a `stack` of recipes")
    return Stacked(
        {name: fit(it, data, name, families, classes=classes) for name, it in stack.items()}
    )


def _out_of_fold(
    stack: Mapping[str, Recipe], data: Dataset, training: Dataset, families: dict[str, Family]
) -> Array:
    """Each training row's stacked inputs, from models that saw none of its system."""
    folds = assign_folds(training.systems, np.ones(len(training), bool), count=STACKING_FOLDS)
    values = np.empty((len(training), len(stack)))
    for fold in range(STACKING_FOLDS):
        hidden = training.take(folds == fold)
        rest = data.take(~np.isin(data.systems, hidden.systems))
        values[folds == fold] = _stack(stack, rest, families)(alloys_of(hidden))[0]
    return values


def _fit_estimator(
    family: Family, params: dict[str, Any], inputs: Array, output: Array, offers: dict[str, Any]
) -> Predictor:
    params = family.params | params
    if isinstance(params.get("max_features"), int):
        params["max_features"] = min(params["max_features"], inputs.shape[1])
    estimator = pkgutil.resolve_name(family.estimator)(**params)
    accepted = inspect.signature(estimator.fit).parameters
    extras = {name: value for name, value in offers.items() if name in accepted}
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread[spread < 1e-12] = 1.0
    if family.standardise:
        inputs = (inputs - centre) / spread
    with config_context(assume_finite=True):
        predictor = export(estimator.fit(inputs, output, **extras))
    if not family.standardise:
        return predictor
    if not isinstance(predictor, Linear):
        raise MartensiaError(f"only linear families can standardise, and {family.estimator} is not")
    return unstandardised(predictor, centre, spread)
