"""Time the cell solver beside scikit-fem at equal accuracy, on one thread."""

from functools import partial

import cell_skfem
import numpy as np
from apfc import Stopwatch
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from martensia.physics.cell import smooth_cell, solve_cell, voronoi_cell

CELLS = {"smooth": smooth_cell, "Voronoi": voronoi_cell}
REPEATS = {128: 7, 512: 3}
# Relative H¹ distance of χ from the exact solution on the same grid.
ACCURACY = 1e-4
TOLERANCES = 10 ** -np.arange(3, 8, 0.25)
SEED = 0


def solve_with_martensia(diffusivity, tolerance):
    solution = solve_cell(diffusivity, tolerance=tolerance)
    return solution.corrector, solution.effective


def h1_norm(corrector):
    side = corrector.shape[-1]
    slopes = [side * (np.roll(corrector, -1, axis) - corrector) for axis in (1, 2)]
    return np.sqrt(sum((each**2).sum() for each in (corrector, *slopes)))


def loosest(solve, exact):
    """The solver at the loosest tolerance that reaches ACCURACY, with its error there."""
    index, enough, too_loose, error_there = len(TOLERANCES) // 4, len(TOLERANCES), -1, np.nan
    while enough - too_loose > 1:
        error = h1_norm(solve(TOLERANCES[index])[0] - exact) / h1_norm(exact)
        if error <= ACCURACY:
            enough, error_there = index, error
        else:
            too_loose = index
        index = (enough + too_loose) // 2
    return partial(solve, TOLERANCES[enough]), error_there


def timed(solve):
    watch = Stopwatch()
    result = solve()
    return watch.read(), result


def compare(mesh, diffusivity):
    """Rows of: solver, wall ms, CPU ms, both ratios to martensia, and the errors."""
    direct_time, (exact, exact_tensor) = timed(partial(mesh.solve, diffusivity, cell_skfem.direct))
    solvers = {"martensia": partial(solve_with_martensia, diffusivity)} | {
        name: partial(mesh.solve, diffusivity, solver)
        for name, solver in cell_skfem.MULTIGRID.items()
    }
    tuned = {name: loosest(solve, exact) for name, solve in solvers.items()}
    # The solvers take turns, so that a busy machine slows them alike.
    rounds = [
        {name: timed(solve) for name, (solve, _) in tuned.items()}
        for _ in range(REPEATS[len(diffusivity)])
    ]
    best = {name: np.min([each[name][0] for each in rounds], axis=0) for name in tuned}
    for name, (_, error) in tuned.items():
        tensor_error = np.linalg.norm(rounds[0][name][1][1] - exact_tensor)
        ratios = best[name] / best["martensia"]
        yield name, *1e3 * best[name], *ratios, error, tensor_error / np.linalg.norm(exact_tensor)
    yield "SuperLU, once", *1e3 * direct_time, *direct_time / best["martensia"], 0, 0


def scaling():
    for shape, contrast in [
        ((512, 512), 1e2),
        ((512, 512), 1e4),
        ((500, 500), 1e4),
        ((64,) * 3, 1e4),
        ((128,) * 3, 10),
    ]:
        grains = voronoi_cell(shape, SEED, isotropic=True, grains=40)[..., 0, 0]
        phases = np.where(grains > np.median(grains), contrast, 1.0)
        times, solution = timed(partial(solve_cell, phases))
        yield " × ".join(map(str, shape)), contrast, solution.iterations, *times


def main():
    print(f"Both load cases, from D to χ and the effective tensor, to an H¹ error of {ACCURACY:g}")
    headers = ["solver", "wall ms", "CPU ms", "× wall", "× CPU", "χ error", "tensor error"]
    formats = ["", ".1f", ".1f", ".1f", ".1f", ".1e", ".1e"]
    for side in REPEATS:
        mesh = cell_skfem.Mesh((side, side))
        for name, generate in CELLS.items():
            rows = compare(mesh, generate((side, side), SEED))
            print(f"\n{name}, {side}²\n{tabulate(rows, headers, floatfmt=formats)}", flush=True)
    print("\nTwo phases in 40 grains, at the default tolerance")
    print(
        tabulate(scaling(), ["grid", "contrast", "iterations", "wall s", "CPU s"], floatfmt=".3g")
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
