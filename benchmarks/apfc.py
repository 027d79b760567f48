"""Time one stretch cycle beside plain NumPy and py-pde, on one thread and one disorder field."""

import argparse
import importlib.util
import os
import runpy
import time
from pathlib import Path

os.environ["NUMBA_NUM_THREADS"] = "1"

import numpy as np

from martensia.physics.apfc import CycleSettings, quenched_disorder, run_cycle
from martensia.physics.theta import Theta

BASELINE = Path("../shared/baselines/apfc_numpy.py")
CHECKOUT = Path(__file__).resolve().parents[1]
THETA = Theta(
    T0=475.9, H=37, a0=3.1, lambda1=0.92, lambda2=0.94, lambda3=1.15, product="B19'", K=140, G=40
)
NAMES = ("Ms", "Mf", "As", "Af")
REPEATS = 5


class Stopwatch:
    def __init__(self):
        self.restart()

    def restart(self):
        self._start = np.array([time.perf_counter(), time.process_time()])

    def read(self):
        """Wall and CPU seconds."""
        return np.array([time.perf_counter(), time.process_time()]) - self._start


def time_martensia(settings):
    run_cycle(THETA, CycleSettings(grid=16))  # Compiles the kernel, or loads it from the cache.
    times = []
    for _ in range(REPEATS):
        watch = Stopwatch()
        result = run_cycle(THETA, settings)
        times.append(watch.read())
    return np.median(times, axis=0), result.temperatures


def time_numpy(settings):
    baseline = runpy.run_path(str(CHECKOUT / BASELINE))
    n = settings.grid
    k2 = (2 * np.pi) ** 2 * np.add.outer(np.fft.fftfreq(n) ** 2, np.fft.rfftfreq(n) ** 2)
    # The baseline draws its own disorder from the seed, so check that it is the same field.
    theirs = baseline["quenched_disorder"](k2, n, np.random.default_rng(settings.seed))
    np.testing.assert_allclose(theirs, quenched_disorder(settings), atol=1e-9)
    watch = Stopwatch()
    found = baseline["cycle"](
        THETA.T0, THETA.H, list(THETA.stretches), THETA.K, THETA.G, n, settings.seed
    )
    return watch.read(), found


def time_pypde(settings):
    import apfc_pypde

    watch = Stopwatch()
    found = apfc_pypde.run_cycle(THETA, settings, quenched_disorder(settings), watch.restart)
    return watch.read(), found


def print_row(label, cells):
    print(f"{label:<10}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def print_result(label, result, ours):
    (times, found), (our_times, our_found) = result, ours
    gap = max(abs(found[name] - our_found[name]) for name in NAMES)
    ratios = [f"{ratio:.0f}×" for ratio in times / our_times]
    temperatures = [f"{found[name]:.2f}" for name in NAMES]
    print_row(label, [*(f"{each:.3f}" for each in times), *ratios, *temperatures, f"{gap:.2f}"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", type=int, default=256)
    settings = CycleSettings(grid=parser.parse_args().grid)

    print(f"{settings.grid}² cycle without compilation; martensia is the median of {REPEATS} runs")
    print_row("", ["wall s", "CPU s", "wall", "CPU", *NAMES, "gap K"])
    ours = time_martensia(settings)
    print_result("martensia", ours, ours)
    if (CHECKOUT / BASELINE).exists():
        print_result("NumPy", time_numpy(settings), ours)
    else:
        print(f"NumPy     skipped: {BASELINE} is not there")
    if importlib.util.find_spec("pde"):
        print_result("py-pde", time_pypde(settings), ours)
    else:
        print("py-pde    skipped: it is not installed")


if __name__ == "__main__":
    main()
