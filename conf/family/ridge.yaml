# @package families.ridge
estimator: sklearn.linear_model.Ridge
standardise: true
space:
  alpha: {low: 0.01, high: 100.0, log: true}
