# The lattice constant of the B2 parent, in Å.
name: a0
data: {table: structure, quantity: a0}
bounds: [2, 5]
recipes:
  paper: {family: ridge, descriptors: fractions+recovered, params: {alpha: 1.0}}
  default: {family: gaussian_process, descriptors: sites+recovered}
starts: [default, paper]
trials: 10
candidates:
  - {family: gaussian_process, descriptors: sites+recovered}
  - {family: gaussian_process, descriptors: sites}
  - {family: ridge, descriptors: sites}
  - {family: ridge, descriptors: fractions+recovered}
