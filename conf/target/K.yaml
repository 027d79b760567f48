# The bulk modulus, in GPa.
name: K
data:
  table: moduli
  quantity: K
  scored_elements: [Ag, Al, Au, Co, Cr, Cu, Fe, Hf, In, Mn, Mo, Nb, Nd, Ni, Pd, Pt, Ru, Sc, Ta, Ti, V, Zn, Zr]
bounds: [1, null]
recipes:
  paper: {family: extra_trees, descriptors: fractions+compact, params: {n_estimators: 100, max_features: 0.5}}
  default: {family: gaussian_process, descriptors: elastic, params: {iterations: 0, length: 1.0}}
  boosted:
    family: xgboost
    descriptors: elastic
    rows: all
    params: {n_estimators: 400, max_depth: 5, learning_rate: 0.06, colsample_bytree: 0.3}
starts: [default, boosted]
trials: 4
candidates:
  - {family: xgboost, descriptors: elastic, rows: all}
  - {family: gaussian_process, descriptors: elastic, params: {iterations: 0}}
