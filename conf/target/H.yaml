# The hysteresis Af − Ms, in K.
name: H
data: {table: temperatures, quantity: H, rows: compositions, requires: [T0]}
bounds: [2, null]
recipes:
  paper: {family: extra_trees, descriptors: fractions, params: {n_estimators: 100, max_features: 0.3}}
  default: {family: extra_trees, descriptors: fractions+sublattice, params: {max_features: 8}}
trials: 12
candidates:
  extra_trees: [fractions, fractions+sublattice]
  gaussian_process: [sublattice]
  random_forest: [fractions]
  xgboost: [fractions+sublattice]
