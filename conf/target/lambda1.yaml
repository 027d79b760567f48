# The smallest principal stretch.
name: lambda1
data: {table: structure, quantity: lambda1}
bounds: [0.7, 1.4]
recipes:
  paper:
    family: random_forest
    descriptors: fractions+stacked
    params: {n_estimators: 100}
    stack:
      lambda2: {family: random_forest, descriptors: fractions+recovered, params: {n_estimators: 100}}
      lambda3: {family: gradient_boosting, descriptors: fractions+recovered}
  default: {family: extra_trees, descriptors: fractions+recovered}
stack:
  lambda2: {family: ridge, descriptors: fractions+recovered}
  lambda3: {family: ridge, descriptors: fractions+recovered}
trials: 8
candidates:
  extra_trees: [fractions+recovered, fractions+stacked]
  gaussian_process: [recovered, recovered+sublattice]
