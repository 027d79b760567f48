# The heat of transformation, in J/g.
name: latent_heat
data: {table: temperatures, quantity: latent_heat, rows: compositions}
bounds: [0.5, null]
recipes:
  # The paper has no model of this, so the baseline is its recipe for H.
  paper: {family: extra_trees, descriptors: fractions, params: {n_estimators: 100, max_features: 0.3}}
  default: {family: gaussian_process, descriptors: sublattice}
trials: 4
candidates:
  - {family: gaussian_process, descriptors: sublattice}
  - {family: extra_trees, descriptors: sublattice}
