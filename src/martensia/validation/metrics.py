"""Scores of pooled out-of-fold predictions. A NaN prediction makes its scores NaN."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def regression_scores(measured: Array, predicted: Array) -> dict[str, float]:
    """`predicted` is (rows,) or (repeats, rows)."""
    errors = predicted - measured
    mean_square = float(np.mean(errors**2))
    variance = float(np.var(measured))
    return {
        "mae": float(np.mean(np.abs(errors))),
        "rmse": mean_square**0.5,
        "r2": 1 - mean_square / variance if variance > 0 else np.nan,
    }


def classification_scores(labels: Array, probability: Array) -> dict[str, float]:
    """`labels` are 0 or 1, and `probability` is that of a 1."""
    right = np.where(np.isnan(probability), np.nan, (probability >= 0.5) == labels)
    weights = balancing_weights(labels)
    return {
        "balanced_accuracy": float(np.mean(weights * right)) if np.ptp(labels) else np.nan,
        "brier": float(np.mean(weights * (probability - labels) ** 2)),
    }


def balancing_weights(labels: Array) -> Array:
    """Weights of mean 1 that give each class the same total."""
    _, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return len(labels) / (len(counts) * counts[which])
