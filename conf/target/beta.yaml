# The angle of monoclinic martensite, in degrees. An orthorhombic product has 90.
name: beta
data: {table: structure, quantity: beta, where: {product: "B19'"}}
bounds: [90, 120]
recipes:
  # The paper has no model of this, so the baseline is its recipe for λ3.
  paper: {family: gradient_boosting, descriptors: fractions+recovered}
  default: {family: gaussian_process, descriptors: sites}
trials: 5
candidates:
  - {family: gaussian_process, descriptors: sites}
  - {family: extra_trees, descriptors: sites+recovered}
