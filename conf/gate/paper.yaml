regression:
  mae_gain: {at_least: 0.20}    # over the training folds' median
  r2: {at_least: 0.20}
  domain_ratio: {at_most: 1.0}  # the held-out centroid's distance over the domain's radius
classification:
  balanced_accuracy: {at_least: 0.85}
  domain_ratio: {at_most: 1.0}
