# The middle principal stretch.
name: lambda2
data: {table: structure, quantity: lambda2}
bounds: [0.7, 1.4]
recipes:
  paper: {family: random_forest, descriptors: fractions+recovered, params: {n_estimators: 100}}
  default: {family: extra_trees, descriptors: fractions+recovered}
starts: [default, paper]
trials: 8
candidates:
  extra_trees: [fractions+recovered, recovered+sublattice]
  gradient_boosting: [fractions+recovered]
  gaussian_process: [recovered, recovered+sublattice]
