# T0 after a stated heat treatment and cold work, in K.
name: T0_treated
refines: T0
data: {table: temperatures, quantity: T0, rows: treatments, requires: [Ms, Mf, As, Af], group_by: alloys}
bounds: [50, null]
recipes:
  # The baseline is the same model without the treatment, which measures what the treatment adds.
  paper: {family: gaussian_process, descriptors: sublattice, params: {prior_width: 1.0}}
  default: {family: gaussian_process, descriptors: sublattice+treatment, params: {prior_width: 1.0}}
trials: 1
candidates:
  - {family: gaussian_process, descriptors: sublattice+treatment}
  - {family: extra_trees, descriptors: sublattice+treatment}
