"""A Gaussian process that extrapolates along a linear trend and shrugs off outliers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.optimize import minimize

from martensia.surrogates.predictors import Array, Kernel, Linear

_OUTLIER_ROUNDS = 3


@dataclass(kw_only=True)
class GaussianProcess:
    """y = linear trend + Matérn + an offset for each group + Student-t noise.

    Each input has its own length and its own slope variance. These maximise the marginal
    likelihood under log-normal priors, on standardised inputs and output.

    Attributes:
        smoothness: 0 for Matérn 1/2, 1 for Matérn 3/2.
        length: Prior length, in units of √(number of inputs).
        slope, noise: Prior size of each slope, and of the noise.
        prior_width: Standard deviation of the logarithm of each hyperparameter.
        iterations: L-BFGS steps. With 0 the priors' centres are used.
        tail: Degrees of freedom of the noise. None makes it Gaussian.
        reach: Inputs are cut at this many training ranges beyond the training range.
    """

    smoothness: float = 1.0
    length: float = 0.5
    slope: float = 0.3
    noise: float = 0.2
    prior_width: float = 0.5
    iterations: int = 10
    tail: float | None = 3.0
    reach: float = 2.0

    def fit(
        self,
        inputs: Array,
        output: Array,
        sample_weight: Array | None = None,
        groups: NDArray[np.str_] | None = None,
    ) -> Self:
        low, high = inputs.min(axis=0), inputs.max(axis=0)
        varies = high - low > 1e-9 * np.maximum(np.abs(high), 1)
        centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
        level, size = output.mean(), output.std() or 1.0
        count = int(varies.sum())
        prior = np.log(
            [*[self.length * count**0.5] * count, *[self.slope] * count, 0.5, 0.1, self.noise]
        )
        evidence = _Evidence(
            (inputs - centre)[:, varies] / spread[varies],
            (output - level) / size,
            np.ones(len(output)) if sample_weight is None else 1 / sample_weight,
            groups,
            self.smoothness,
        )
        logs = self._maximise(evidence, prior, prior, self.iterations)
        if self.tail is not None:
            evidence.discount_outliers(logs, self.tail)
            logs = self._maximise(evidence, logs, prior, self.iterations // 2)
            evidence.discount_outliers(logs, self.tail)

        dual = evidence.solve(logs).dual
        inverse_lengths, slopes = np.zeros((2, inputs.shape[1]))
        inverse_lengths[varies] = np.exp(-logs[:count]) / spread[varies]
        slopes[varies] = size * np.exp(2 * logs[count:-3]) * (dual @ evidence.x) / spread[varies]
        margin = self.reach * (high - low)
        self.predictor_ = Kernel(
            trend=Linear(slopes, float(level + size * dual.sum() - slopes @ centre)),
            low=low - margin,
            high=high + margin,
            inverse_lengths=inverse_lengths,
            centres=np.ascontiguousarray((inputs * inverse_lengths).T, dtype=np.float32),
            weights=size * np.exp(2 * logs[-3]) * dual,
            smoothness=float(self.smoothness),
        )
        return self

    def _maximise(self, evidence: "_Evidence", start: Array, prior: Array, steps: int) -> Array:
        def objective(logs: Array) -> tuple[float, Array]:
            value, gradient = evidence.negative_log(logs)
            pull = (logs - prior) / self.prior_width
            return value + float(pull @ pull) / 2, gradient + pull / self.prior_width

        if steps == 0:
            return start
        return minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x


@dataclass
class _Solution:
    scaled: Array
    sloped: Array
    matern: Array
    falloff: Array  # −(1/r) d(matern)/dr
    log_determinant: float
    inverse: Array
    dual: Array


class _Evidence:
    """The marginal likelihood, as a function of the logarithms of the hyperparameters.

    Their order is: lengths, slopes, Matérn amplitude, group amplitude, noise.
    """

    def __init__(
        self, x: Array, y: Array, noise: Array, groups: NDArray[np.str_] | None, smoothness: float
    ) -> None:
        self.x, self.y, self.smoothness = x, y, smoothness
        self.stated_noise = self.noise = noise
        codes = np.zeros(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        self.same_group = (codes[:, None] == codes) * float(groups is not None)

    def solve(self, logs: Array) -> _Solution:
        count = self.x.shape[1]
        amplitude, between_groups, noise = np.exp(2 * logs[-3:])
        scaled, sloped = self.x * np.exp(-logs[:count]), self.x * np.exp(logs[count:-3])
        norms = (scaled**2).sum(axis=1)
        r = np.sqrt(np.maximum(norms[:, None] + norms - 2 * scaled @ scaled.T, 1e-18))
        decay = amplitude * np.exp(-r)
        if self.smoothness:
            matern, falloff = (1 + r) * decay, decay
        else:
            matern, falloff = decay, decay * (r > 1e-5) / r
        covariance = sloped @ sloped.T + matern + between_groups * self.same_group + 1
        covariance[np.diag_indices(len(r))] += noise * self.noise + 1e-6
        factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the covariance is not positive definite")
        log_determinant = 2 * np.log(np.diag(factor)).sum()
        inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        inverse = inverse + inverse.T
        inverse[np.diag_indices(len(r))] /= 2
        return _Solution(
            scaled, sloped, matern, falloff, log_determinant, inverse, inverse @ self.y
        )

    def negative_log(self, logs: Array) -> tuple[float, Array]:
        """Up to a constant, with its gradient."""
        at = self.solve(logs)
        weight = at.inverse - np.outer(at.dual, at.dual)
        pull = weight * at.falloff
        gradient = np.concatenate(
            [
                pull.sum(axis=1) @ at.scaled**2 - (pull @ at.scaled * at.scaled).sum(axis=0),
                (weight @ at.sloped * at.sloped).sum(axis=0),
                [
                    np.vdot(weight, at.matern),
                    np.exp(2 * logs[-2]) * np.vdot(weight, self.same_group),
                    np.exp(2 * logs[-1]) * np.diag(weight) @ self.noise,
                ],
            ]
        )
        return float(self.y @ at.dual + at.log_determinant) / 2, gradient

    def discount_outliers(self, logs: Array, tail: float) -> None:
        """Expectation steps for Student-t noise: a row's noise grows with its residual."""
        level = np.exp(2 * logs[-1])
        for _ in range(_OUTLIER_ROUNDS):
            at, noise = self.solve(logs), level * self.noise
            mean_square = (noise * at.dual) ** 2 + noise - noise**2 * np.diag(at.inverse)
            self.noise = (tail * self.stated_noise + mean_square / level) / (tail + 1)
