# @package families.xgboost
estimator: xgboost.XGBRegressor
params: {n_estimators: 150, max_bin: 48, n_jobs: 1, random_state: 0}
space:
  learning_rate: {low: 0.04, high: 0.2, log: true}
  max_depth: {low: 2, high: 6}
  colsample_bytree: {low: 0.2, high: 0.8}
  subsample: {low: 0.6, high: 1.0}
