import numpy as np
import pytest
from sklearn import metrics
from sklearn.utils.class_weight import compute_sample_weight

from martensia.validation.metrics import classification_scores, regression_scores


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_scikit_learn(seed):
    measured, predicted = np.random.default_rng(seed).random((2, 50))
    assert regression_scores(measured, predicted) == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(measured, predicted),
            "rmse": metrics.root_mean_squared_error(measured, predicted),
            "r2": metrics.r2_score(measured, predicted),
        }
    )
    labels = (measured > 0.7).astype(float)
    weights = compute_sample_weight("balanced", labels)
    assert classification_scores(labels, predicted) == pytest.approx(
        {
            "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted >= 0.5),
            "brier": metrics.brier_score_loss(labels, predicted, sample_weight=weights),
        }
    )


@pytest.mark.parametrize("score", [regression_scores, classification_scores])
def test_one_missing_prediction_spoils_every_score(score):
    assert np.isnan([*score(np.array([0.0, 1, 1]), np.array([0, 1, np.nan])).values()]).all()


def test_constant_labels_cannot_earn_a_perfect_score():
    assert np.isnan(regression_scores(np.ones(4), np.ones(4))["r2"])
    assert np.isnan(classification_scores(np.ones(4), np.ones(4))["balanced_accuracy"])
