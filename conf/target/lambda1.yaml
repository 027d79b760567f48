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
  default:
    family: extra_trees
    descriptors: sites+recovered+classified
    params: {max_features: 7}
    stack: &product {product: {family: logistic, descriptors: fractions, params: {C: 10.0}}}
  smooth:
    family: gaussian_process
    descriptors: sites+classified
    params: {smoothness: 0, length: 1.0}
    stack: *product
starts: [default, smooth]
trials: 8
candidates:
  - {family: extra_trees, descriptors: sites+recovered+classified, stack: *product}
  - {family: gaussian_process, descriptors: sites+classified, stack: *product}
  - {family: gaussian_process, descriptors: recovered+classified, stack: *product}
  - family: gaussian_process
    descriptors: sites+stacked
    stack:
      lambda2: {family: ridge, descriptors: recovered}
      lambda3: {family: ridge, descriptors: recovered}
