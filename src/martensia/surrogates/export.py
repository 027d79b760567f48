"""From fitted scikit-learn and XGBoost estimators to portable predictors."""

import json
from functools import singledispatch
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from xgboost import XGBRegressor

from martensia.errors import MartensiaError
from martensia.surrogates.predictors import Array, Linear, Predictor, Trees

# feature, threshold, leaf value, left child and right child of each node; a leaf's children are −1
_Tree = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@singledispatch
def export(estimator: Any) -> Predictor:
    """A family of one's own sets `predictor_` in `fit`, or registers itself here."""
    if not hasattr(estimator, "predictor_"):
        raise MartensiaError(f"{type(estimator).__name__} has no portable form")
    return estimator.predictor_


@export.register
def _linear(estimator: Ridge | LogisticRegression) -> Linear:
    return Linear(
        np.ravel(estimator.coef_),
        float(np.ravel(estimator.intercept_)[0]),
        logistic=isinstance(estimator, LogisticRegression),
    )


@export.register
def _forest(estimator: ExtraTreesRegressor | RandomForestRegressor) -> Trees:
    trees = [_sklearn_tree(tree) for tree in estimator.estimators_]
    return _joined(trees, offset=0.0, scale=1 / len(trees))


@export.register
def _boosted(estimator: GradientBoostingRegressor) -> Trees:
    trees = [_sklearn_tree(tree) for tree in estimator.estimators_[:, 0]]
    return _joined(trees, float(np.ravel(estimator.init_.constant_)[0]), estimator.learning_rate)


@export.register
def _xgboost(estimator: XGBRegressor) -> Trees:
    learner = json.loads(estimator.get_booster().save_raw("json"))["learner"]
    trees = []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        value = np.array(tree["split_conditions"], dtype=np.float32)
        # XGBoost goes left below the threshold, and we go left at or below it.
        threshold = np.nextafter(value, np.float32(-np.inf))
        links = (np.array(tree[name]) for name in ("left_children", "right_children"))
        trees.append((np.array(tree["split_indices"]), threshold, value, next(links), next(links)))
    return _joined(trees, float(learner["learner_model_param"]["base_score"].strip("[]")), 1.0)


def unstandardised(linear: Linear, centre: Array, spread: Array) -> Linear:
    """The same function of x, for a model that was fitted on (x − centre) / spread."""
    weights = linear.weights / spread
    return Linear(weights, float(linear.intercept - weights @ centre), linear.logistic)


def _sklearn_tree(estimator: Any) -> _Tree:
    tree = estimator.tree_
    return tree.feature, tree.threshold, tree.value.ravel(), tree.children_left, tree.children_right


def _joined(trees: list[_Tree], offset: float, scale: float) -> Trees:
    sizes = np.array([len(tree[0]) for tree in trees])
    if sizes.max() > np.iinfo(np.uint16).max:
        raise MartensiaError(f"a tree has {sizes.max()} nodes, and the limit is 65,535")
    feature, threshold, leaf_value, left, right = map(np.concatenate, zip(*trees, strict=True))
    roots = np.cumsum(sizes) - sizes
    position = np.arange(sizes.sum()) - np.repeat(roots, sizes)
    leaf = left < 0
    # Inputs are compared as float32, so rounding a threshold down keeps every decision.
    single = threshold.astype(np.float32)
    single = np.where(single > threshold, np.nextafter(single, np.float32(-np.inf)), single)
    steps = np.column_stack([left, right]) - position[:, None]
    return Trees(
        roots=roots.astype(np.uint32),
        feature=np.where(leaf, 0, feature).astype(np.uint16),
        value=np.where(leaf, leaf_value, single).astype(np.float32),
        steps=np.where(leaf[:, None], 0, steps).astype(np.uint16),
        offset=offset,
        scale=float(scale),
    )
