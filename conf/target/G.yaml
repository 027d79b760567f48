# The shear modulus, in GPa.
name: G
data:
  table: moduli
  quantity: G
  scored_elements: [Ag, Al, Au, Co, Cr, Cu, Fe, Hf, In, Mn, Mo, Nb, Nd, Ni, Pd, Pt, Ru, Sc, Ta, Ti, V, Zn, Zr]
bounds: [1, null]
recipes:
  paper: {family: extra_trees, descriptors: fractions+compact, params: {n_estimators: 100, max_features: 0.5}}
  default: {family: gaussian_process, descriptors: compact, params: {iterations: 0}}
trials: 3
candidates:
  xgboost: [compact]
