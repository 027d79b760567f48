# The hysteresis Af − Ms, in K.
name: H
data: {table: temperatures, quantity: H, rows: compositions, requires: [Ms, Mf, As, Af]}
bounds: [2, null]
recipes:
  paper: {family: extra_trees, descriptors: fractions, params: {n_estimators: 100, max_features: 0.3}}
  default:
    family: gaussian_process
    descriptors: sublattice+test
    rows: all
    params: {smoothness: 0, length: 0.4, slope: 0.1}
  trees: {family: extra_trees, descriptors: sublattice, params: {max_features: 5}}
starts: [default, trees]
trials: 8
candidates:
  - {family: gaussian_process, descriptors: sublattice+test, rows: all, params: {slope: 0.1}}
  - {family: extra_trees, descriptors: sublattice}
  - {family: extra_trees, descriptors: fractions}
  - {family: xgboost, descriptors: fractions+sublattice}
