# The largest principal stretch.
name: lambda3
data: {table: structure, quantity: lambda3}
bounds: [0.7, 1.4]
recipes:
  paper: {family: gradient_boosting, descriptors: fractions+recovered}
  default: {family: extra_trees, descriptors: fractions+recovered}
starts: [default, paper]
trials: 8
candidates:
  extra_trees: [fractions+recovered, recovered+sublattice]
  gradient_boosting: [fractions+recovered]
  gaussian_process: [recovered, recovered+sublattice]
