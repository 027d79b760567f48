# The class of the martensite: orthorhombic or monoclinic.
name: product
data: {table: structure, quantity: product, classes: [B19, "B19'"]}
gate: classification
bounds: [0, 1]
recipes:
  paper: {family: logistic, descriptors: fractions}
  default: {family: logistic, descriptors: fractions, params: {C: 10.0}}
trials: 6
candidates:
  - {family: logistic, descriptors: fractions}
  - {family: logistic, descriptors: fractions+recovered}
