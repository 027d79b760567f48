# @package families.gaussian_process
estimator: martensia.surrogates.gaussian_process.GaussianProcess
space:
  smoothness: {choices: [0, 1]}
  length: {low: 0.2, high: 2.0, log: true}
  prior_width: {low: 0.25, high: 1.0, log: true}
  iterations: {choices: [0, 10]}
