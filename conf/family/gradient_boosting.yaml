# @package families.gradient_boosting
estimator: sklearn.ensemble.GradientBoostingRegressor
params: {random_state: 0}
space:
  learning_rate: {low: 0.04, high: 0.25, log: true}
  max_depth: {low: 2, high: 5}
  max_features: {low: 2, high: 16, log: true}
  min_samples_leaf: {low: 1, high: 6}
