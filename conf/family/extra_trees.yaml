# @package families.extra_trees
estimator: sklearn.ensemble.ExtraTreesRegressor
params: {n_estimators: 60, random_state: 0}
space:
  max_features: {low: 2, high: 40, log: true}
  min_samples_leaf: {low: 1, high: 4}
