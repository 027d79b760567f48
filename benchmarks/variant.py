"""Time one variant cycle beside plain NumPy, and one step on grids up to 1024², on one thread."""

import argparse
import math

import numpy as np
import variant_numpy
from apfc import NAMES, Stopwatch, print_result, print_row
from variant_checks import ALLOYS

from martensia.physics.apfc import CycleSettings, quenched_disorder, run_cycle
from martensia.physics.apfc.variant_equation import VariantEquation
from martensia.physics.apfc.variant_stepper import VariantStepper

THETA = ALLOYS["NiTiHf"]
GRIDS = (64, 128, 256, 512, 1024)
REPEATS = 3


def equation_on(grid):
    settings = CycleSettings(model="variant", grid=grid)
    return VariantEquation(THETA, settings, quenched_disorder(settings))


def compare_cycles(grid):
    equation = equation_on(grid)
    times = []
    for _ in range(REPEATS):
        watch = Stopwatch()
        cycle = run_cycle(THETA, equation.settings)
        times.append(watch.read())
    ours = np.median(times, axis=0), cycle.temperatures
    print(f"\n{grid}² cycle of {cycle.steps} steps; martensia is the median of {REPEATS} runs")
    print_row("", ["wall s", "CPU s", "wall", "CPU", *NAMES, "gap K"])
    print_result("martensia", ours, ours)
    watch = Stopwatch()
    found = variant_numpy.run_cycle(equation, cycle.time_step)
    print_result("NumPy", (watch.read(), found), ours)


def step_time(grid):
    """Wall and CPU seconds. The temperature jumps across the loop, so that no step is skipped."""
    stepper = VariantStepper(equation_on(grid))
    path = THETA.T0 + THETA.H * np.resize([-1.0, 1.0], 8 * (GRIDS[-1] // grid) ** 2)
    times = []
    for _ in range(5):
        watch = Stopwatch()
        stepper.advance(path)
        times.append(watch.read() / len(path))
    return np.min(times, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", type=int, default=256)
    grid = parser.parse_args().grid

    print("One step that moves, best of 5 batches; the last column is CPU ns / (N log₂ N)")
    print_row("grid", ["wall ms", "CPU ms", "ns"])
    for side in GRIDS:
        wall, cpu = step_time(side)
        scaled = 1e9 * cpu / (side**2 * math.log2(side**2))
        print_row(f"{side}²", [f"{1e3 * wall:.3f}", f"{1e3 * cpu:.3f}", f"{scaled:.2f}"])
    compare_cycles(grid)


if __name__ == "__main__":
    main()
