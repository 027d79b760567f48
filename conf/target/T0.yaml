# The mean of Ms, Mf, As and Af, in K.
name: T0
data: {table: temperatures, quantity: T0, rows: compositions, requires: [Ms, Mf, As, Af]}
bounds: [50, null]
recipes:
  paper: {family: extra_trees, descriptors: jarvis, params: {n_estimators: 100, max_features: 0.3}}
  default: {family: gaussian_process, descriptors: sublattice+test, rows: all, scatter: 8}
  rough: {family: gaussian_process, descriptors: sublattice+test, rows: all, scatter: 8, params: {smoothness: 0, length: 2.0}}
starts: [default, rough]
trials: 16
candidates:
  - {family: gaussian_process, descriptors: sublattice+test, rows: all, scatter: 8}
  - {family: gaussian_process, descriptors: sublattice, scatter: 8}
  - {family: extra_trees, descriptors: jarvis}
  - {family: random_forest, descriptors: fractions+compact}
  - {family: gradient_boosting, descriptors: sublattice}
  - {family: xgboost, descriptors: sublattice}
  - {family: ridge, descriptors: sublattice}
