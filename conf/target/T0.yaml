# The mean of Ms, Mf, As and Af, in K.
name: T0
data: {table: temperatures, quantity: T0, rows: compositions, requires: [T0]}
bounds: [50, null]
recipes:
  paper: {family: extra_trees, descriptors: jarvis, params: {n_estimators: 100, max_features: 0.3}}
  default: {family: gaussian_process, descriptors: sublattice}
trials: 16
candidates:
  gaussian_process: [sublattice]
  extra_trees: [sublattice, jarvis]
  random_forest: [fractions+compact]
  gradient_boosting: [sublattice]
  xgboost: [sublattice]
  ridge: [sublattice, jarvis]
