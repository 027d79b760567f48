# H after a stated heat treatment and cold work, in K.
name: H_treated
refines: H
data: {table: temperatures, quantity: H, rows: treatments, requires: [Ms, Mf, As, Af]}
group_by: alloys
bounds: [2, null]
recipes:
  # The baseline is the same model without the treatment, which measures what the treatment adds.
  paper: {family: gaussian_process, descriptors: sublattice, params: {smoothness: 0, length: 2.0, iterations: 6}}
  default: {family: gaussian_process, descriptors: sublattice+treatment, params: {smoothness: 0, length: 2.0, iterations: 6}}
trials: 1
candidates:
  - {family: gaussian_process, descriptors: sublattice+treatment}
  - {family: extra_trees, descriptors: sublattice+treatment}
