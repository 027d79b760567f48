# The mean of Ms − Mf and Af − As, in K.
name: width
data: {table: temperatures, quantity: width, rows: compositions}
bounds: [0, null]
recipes:
  # The paper has no model of this, so the baseline is its recipe for H.
  paper: {family: extra_trees, descriptors: fractions, params: {n_estimators: 100, max_features: 0.3}}
  default: {family: extra_trees, descriptors: fractions, params: {min_samples_leaf: 2}}
trials: 4
candidates:
  - {family: extra_trees, descriptors: fractions+sublattice}
  - {family: gaussian_process, descriptors: sublattice, params: {iterations: 0}}
