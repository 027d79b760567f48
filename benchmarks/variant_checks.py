"""Measure the variant model's interfaces, β and temperatures against what θ implies."""

import argparse
from dataclasses import replace

import numpy as np

from martensia.physics.apfc import CycleSettings, measures, run_cycle
from martensia.physics.apfc.variant_cell import VariantCell
from martensia.physics.theta import Theta

_NITIHF = Theta(
    T0=431.45,
    H=33,
    width=28.5,
    a0=3.092,
    lambda1=0.9087,
    lambda2=0.9356,
    lambda3=1.1817,
    beta=103.3,
    product="B19'",
    K=140,
    G=40,
)
# The others change the cell alone. The two B19 cells are made up.
ALLOYS = {
    "NiTiHf": _NITIHF,
    "NiTi cell": replace(_NITIHF, lambda1=0.9321, lambda2=0.9663, lambda3=1.1065, beta=96.8),
    "B19 even": replace(_NITIHF, lambda1=0.958, lambda2=1, lambda3=1.058, product="B19"),
    "B19 uneven": replace(_NITIHF, lambda1=0.96, lambda2=1, lambda3=1.11, product="B19"),
}


def misses(theta, settings):
    """The worst miss of each kind in one cycle, with NaN where B19 has nothing to measure."""
    cell = VariantCell.of(theta)
    cycle = run_cycle(theta, settings)
    halfway = cycle.cooling.snapshots[2], cycle.heating.snapshots[2]
    cold = cycle.cooling.snapshots[-1]
    twins = [measures.twin_miss(each) for each in (*halfway, cold) if cell.twinned]
    beta = measures.lattice_angle(measures.product_lattice(cold))
    centres = np.array([-1, -1, 1, 1]) * theta.H / 2 + np.array([1, -1, -1, 1]) * theta.width / 2
    found = np.array([cycle.temperatures[name] for name in ("Ms", "Mf", "As", "Af")])
    return [
        *(measures.habit_miss(each, cell) for each in halfway),
        max((each for each in twins if each is not None), default=np.nan),
        abs(beta - cell.beta),
        abs(found - theta.T0 - centres).max(),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", type=int, default=256)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()

    print(f"Worst miss at {options.grid}² over {options.seeds} seeds, in degrees and K")
    columns = ("habit cool", "habit heat", "twin", "β", "Ms to Af")
    print(f"{'':<12}" + "".join(f"{name:>12}" for name in columns))
    for name, theta in ALLOYS.items():
        runs = [
            misses(theta, CycleSettings(model="variant", grid=options.grid, seed=seed))
            for seed in range(options.seeds)
        ]
        print(f"{name:<12}" + "".join(f"{miss:>12.2f}" for miss in np.max(runs, 0)), flush=True)


if __name__ == "__main__":
    main()
