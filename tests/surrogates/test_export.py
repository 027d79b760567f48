"""Portable predictors against the estimators that they were made from."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from xgboost import XGBRegressor

from martensia.errors import MartensiaError
from martensia.surrogates.export import export

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(80, 4)).round(1)
OUTPUT = 400 + 50 * np.sin(INPUTS).sum(axis=1)
# Multiples of 0.05 fall exactly on the trees' thresholds.
ASKED = np.vstack([INPUTS, RNG.integers(-60, 60, (150, 4)) / 20])


@pytest.mark.parametrize(
    "estimator",
    [
        ExtraTreesRegressor(10, random_state=0),
        RandomForestRegressor(10, random_state=0),
        GradientBoostingRegressor(n_estimators=20, random_state=0),
        GradientBoostingRegressor(n_estimators=20, loss="absolute_error", random_state=0),
        XGBRegressor(n_estimators=20, n_jobs=1),
        Ridge(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_regressor_predicts_the_same_alone_and_in_a_batch(estimator):
    predictor = export(estimator.fit(INPUTS, OUTPUT))
    batch = predictor(ASKED)
    np.testing.assert_allclose(batch, estimator.predict(ASKED), rtol=1e-6)
    assert predictor(ASKED[100:101]) == batch[100]


def test_logistic_regression_gives_the_second_class_probability():
    estimator = LogisticRegression().fit(INPUTS, OUTPUT > 400)
    expected = estimator.predict_proba(ASKED)[:, 1]
    np.testing.assert_allclose(export(estimator)(ASKED), expected, atol=1e-12)


def test_a_family_without_a_portable_form_is_refused():
    with pytest.raises(MartensiaError, match="no portable form"):
        export(KNeighborsRegressor().fit(INPUTS, OUTPUT))
