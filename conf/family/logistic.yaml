# @package families.logistic
# Classes are balanced by row weights, as for every family.
estimator: sklearn.linear_model.LogisticRegression
standardise: true
params: {max_iter: 1000}
space:
  C: {low: 0.1, high: 100.0, log: true}
