import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.preprocessing import StandardScaler

from martensia.surrogates.gaussian_process import GaussianProcess, _Evidence

RNG = np.random.default_rng(0)
INPUTS = RNG.uniform(0, [1, 10, 100], (60, 3))
TRUTH = 400 + 30 * np.sin(4 * INPUTS[:, 0]) + 5 * INPUTS[:, 1]
OUTPUT = TRUTH + RNG.normal(size=60)


@pytest.mark.parametrize(("smoothness", "order"), [(0, 0.5), (1, 1.5)])
def test_fixed_hyperparameters_agree_with_scikit_learn(smoothness, order):
    length, slope, noise = 0.7, 0.4, 0.15
    ours = GaussianProcess(
        smoothness=smoothness, length=length, slope=slope, noise=noise, iterations=0, tail=None
    ).fit(INPUTS, OUTPUT, groups=np.arange(60).astype(str))
    # scikit-learn's Matérn takes √(2ν) r where ours takes r.
    matern = kernels.Matern(length * np.sqrt(3 * 2 * order), nu=order)
    kernel = slope**2 * kernels.DotProduct(0, "fixed") + 0.5**2 * matern + 1
    # With one row in each group, the groups' offsets are more noise.
    theirs = GaussianProcessRegressor(
        kernel, alpha=noise**2 + 0.1**2 + 1e-6, optimizer=None, normalize_y=True
    )
    scaler = StandardScaler()
    theirs.fit(scaler.fit_transform(INPUTS), OUTPUT)
    asked = 1.3 * INPUTS[:20]
    np.testing.assert_allclose(
        ours.predictor_(asked), theirs.predict(scaler.transform(asked)), 1e-6
    )


@pytest.mark.parametrize("smoothness", [0, 1])
def test_the_gradient_agrees_with_finite_differences(smoothness):
    rng = np.random.default_rng(1)
    inputs, output, noise = rng.normal(size=(25, 3)), rng.normal(size=25), rng.uniform(1, 2, 25)
    evidence = _Evidence(inputs, output, noise, rng.choice(list("abc"), 25), smoothness)
    logs = rng.normal(-0.5, 0.3, 9)
    steps = [
        approx_fprime(logs, lambda at: evidence.negative_log(at)[0], step) for step in (1e-3, -1e-3)
    ]
    np.testing.assert_allclose(evidence.negative_log(logs)[1], np.mean(steps, axis=0), atol=1e-3)


def test_heavy_tails_resist_outliers():
    spoiled = OUTPUT + 150 * (np.arange(60) % 20 == 0)
    robust, plain = (
        np.abs(GaussianProcess(tail=tail).fit(INPUTS, spoiled).predictor_(INPUTS) - TRUTH).mean()
        for tail in (3.0, None)
    )
    assert robust < plain / 2


def test_a_constant_input_is_ignored():
    padded = np.column_stack([INPUTS, np.ones(60)])
    with_constant = GaussianProcess().fit(padded, OUTPUT).predictor_(padded * [1, 1, 1, 5])
    without = GaussianProcess().fit(INPUTS, OUTPUT).predictor_(INPUTS)
    np.testing.assert_allclose(with_constant, without, rtol=1e-6)
