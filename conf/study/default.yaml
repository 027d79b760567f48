alloy: Ni50.3Ti29.7Hf20
targets: [T0, H, a0, lambda1, lambda2, lambda3, product, K, G, width, beta, latent_heat, T0_treated, H_treated]
# The method paper's measured reference for its alloy, and its own blind result (K, Å).
published_alloy: Ni50.3Ti29.7Hf20
published: {Ms: 429.2, Mf: 401.2, As: 433.2, Af: 462.2, a0: 3.092}
published_simulation: {Ms: 457.4, Mf: 454.9, As: 493.0, Af: 494.4, a0: 3.1005}
# The line through the alloy along which the cycle is repeated, in at.%.
scan_element: Hf
scan_balance: Ti
scan_amounts: [0, 2.5, 5, 7.5, 10, 12.5, 15, 17.5, 20, 22.5, 25]
scan_tolerance: 0.5  # measured alloys this close to the line are drawn beside it
