"""Fitted models as plain arrays. They need neither scikit-learn nor XGBoost to predict.

Each row is computed on its own, so an alloy gets the same numbers in any batch.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from martensia.compiled import compiled

Array = NDArray[np.float64]
_ROWS_PER_BLOCK = 64


@dataclass(frozen=True, eq=False)
class Linear:
    """intercept + x · weights, through the logistic function if asked."""

    weights: Array
    intercept: float
    logistic: bool = False

    def __call__(self, inputs: Array) -> Array:
        value = self.intercept + (inputs * self.weights).sum(axis=1)
        return (1 + np.tanh(value / 2)) / 2 if self.logistic else value


@dataclass(frozen=True, eq=False)
class Trees:
    """offset + scale × the sum of the leaves reached.

    A node sends a row `steps[node, 0]` nodes on if its input is at most `value`, and
    `steps[node, 1]` otherwise. A leaf has steps of zero, and its prediction in `value`.
    """

    roots: NDArray[np.uint32]
    feature: NDArray[np.uint16]
    value: NDArray[np.float32]
    steps: NDArray[np.uint16]
    offset: float
    scale: float

    def __call__(self, inputs: Array) -> Array:
        single = np.ascontiguousarray(inputs, dtype=np.float32)
        descend = compiled(_sum_leaves, steps=50 * len(inputs) * len(self.roots))
        leaves = descend(single, self.roots, self.feature, self.value, self.steps)
        return self.offset + self.scale * leaves


@dataclass(frozen=True, eq=False)
class Kernel:
    """trend(x) + Σ weights · Matérn(|x/lengths − centres|), with x first cut to [low, high].

    The Matérn function is (1 + smoothness · r) exp(−r): order 1/2 for 0, and 3/2 for 1.
    """

    trend: Linear
    low: Array
    high: Array
    inverse_lengths: Array
    centres: NDArray[np.float32]  # (inputs, training rows)
    weights: Array
    smoothness: float

    def __call__(self, inputs: Array) -> Array:
        inputs = np.clip(inputs, self.low, self.high)
        scaled = np.ascontiguousarray(inputs * self.inverse_lengths)
        matern = compiled(_sum_matern, steps=2 * len(inputs) * self.centres.size)
        return self.trend(inputs) + matern(scaled, self.centres, self.weights, self.smoothness)


Predictor = Linear | Trees | Kernel


def _sum_leaves(
    inputs: NDArray[np.float32],
    roots: NDArray[np.uint32],
    feature: NDArray[np.uint16],
    value: NDArray[np.float32],
    steps: NDArray[np.uint16],
) -> Array:
    total = np.zeros(len(inputs))
    nodes = np.empty(_ROWS_PER_BLOCK, np.uint32)
    for root in roots:
        # A block of rows descends together, which hides the wait for each node.
        for start in range(0, len(inputs), _ROWS_PER_BLOCK):
            block = inputs[start : start + _ROWS_PER_BLOCK]
            nodes[:] = root
            moved = np.uint32(1)
            while moved:
                moved = np.uint32(0)
                for row in range(len(block)):
                    node = nodes[row]
                    right = block[row, feature[node]] > value[node]
                    step = np.uint32(steps[node, np.uint8(right)])
                    nodes[row] = node + step
                    moved |= step
            for row in range(len(block)):
                total[start + row] += value[nodes[row]]
    return total


def _sum_matern(
    inputs: Array, centres: NDArray[np.float32], weights: Array, smoothness: float
) -> Array:
    total = np.empty(len(inputs))
    terms = np.empty(len(weights))
    for row in range(len(inputs)):
        for k in range(len(weights)):
            terms[k] = 0.0
        for column in range(inputs.shape[1]):
            own, others = inputs[row, column], centres[column]
            for k in range(len(weights)):
                gap = own - others[k]
                terms[k] += gap * gap
        for k in range(len(weights)):
            r = np.sqrt(terms[k])
            r = r if r < 40.0 else 40.0
            # exp(−r) as a 256th power, since numba does not vectorise exp. Good to 1e-13.
            t = r * (-1 / 256)
            decay = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120)))))
            for _ in range(8):
                decay *= decay
            terms[k] = weights[k] * (1 + smoothness * r) * decay
        result = 0.0
        for k in range(len(weights)):
            result += terms[k]
        total[row] = result
    return total
