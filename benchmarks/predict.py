"""Time `predict` on a file of varied alloys, beside matminer's featurizers and scikit-learn."""

import argparse
import os
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd

import martensia
from martensia.alloys.descriptors import (
    COMPACT_PROPERTIES,
    compact_statistics,
    jarvis_statistics,
)
from martensia.alloys.elements import SYMBOLS, jarvis_table
from martensia.alloys.parsing import parse_many

EARLY, LATE = ["Hf", "Zr", "Nb", "Ta", "V", "Sc"], ["Cu", "Pd", "Pt", "Co", "Fe", "Au"]
ROWS_PER_BLOCK = 1_000
# The child reads its own peak: the figure that a parent gets includes the parent's memory.
MEASURED_COMMAND = """
import atexit, pathlib, sys
from martensia.cli.main import main
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: status.exists() and print(status.read_text(), file=sys.stderr))
main()
"""


def varied_alloys(count, seed=0):
    """Binaries to quinaries around NiTi, in steps of 0.01 at.%."""
    rng = np.random.default_rng(seed)
    nickel_site = rng.integers(4800, 5150, count)
    added = rng.integers(1, [2500, 2000, 300], (count, 3)) * (rng.random((count, 3)) < 0.8)
    picks = zip(rng.choice(EARLY, count), rng.choice(LATE, count), strict=True)
    alloys = []
    for site, (a, b, c), (early, late) in zip(nickel_site, added.tolist(), picks, strict=True):
        amounts = {"Ni": site - b, "Ti": 10_000 - site - a - c, early: a, late: b, "Al": c}
        alloys.append("".join(f"{name}{it / 100:g}" for name, it in amounts.items() if it))
    return alloys


def timed(work):
    """Wall and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def command(folder, *arguments):
    """Wall and CPU seconds of the whole process, and its peak memory in GB."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-c", MEASURED_COMMAND, *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds = np.array([time.perf_counter() - start, sum(os.times()[2:4]) - before])
    peak = done.stderr.partition("VmHWM:")[2].split()
    return seconds, int(peak[0]) * 1024 / 1e9 if peak else np.nan


def matminer_featurizers():
    """The published recipes' descriptor sets, each as a function of a list of formulas."""
    from matminer.featurizers.composition import ElementFraction, ElementProperty
    from matminer.utils.data import AbstractData, MagpieData
    from pymatgen.core import Composition

    class JarvisData(AbstractData):
        values = jarvis_table().to_dict("index")

        def get_elemental_property(self, elem, property_name):
            return self.values[elem.symbol][property_name]

    six = ["mean", "avg_dev", "range", "maximum", "minimum", "mode"]
    three = ["mean", "std_dev", "range"]
    featurizers = {
        "jarvis": ElementProperty(JarvisData(), list(jarvis_table()), six, impute_nan=True),
        "compact": ElementProperty(MagpieData(), list(COMPACT_PROPERTIES), three, impute_nan=True),
        "fractions": ElementFraction(),
    }
    return {
        name: lambda alloys, it=it: np.array([it.featurize(Composition(text)) for text in alloys])
        for name, it in featurizers.items()
    }


def published_recipes(alloys):
    """The nine published estimators and their inputs, as large as the public tables make them.

    They are fitted to made-up values, since only the size of their trees bears on the time.
    """
    from sklearn import ensemble, linear_model

    fractions = parse_many(alloys[:3000])[0]
    amounts = fractions.reindex(columns=SYMBOLS, fill_value=0.0).to_numpy()
    inputs = {
        "jarvis": jarvis_statistics(fractions),
        "fractions": amounts,
        "both": np.hstack([amounts, compact_statistics(fractions)]),
    }
    values = fractions.Ni.to_numpy() + np.random.default_rng(0).normal(0, 0.01, len(fractions))
    trees = partial(ensemble.ExtraTreesRegressor, max_features=0.3)
    recipes = [
        (trees(max_features=10), "jarvis", 500),  # T0; few features make only the fit quicker
        (trees(), "fractions", 500),  # H
        (linear_model.Ridge(), "fractions", 150),  # a0
        (ensemble.RandomForestRegressor(), "fractions", 150),  # λ1
        (ensemble.RandomForestRegressor(), "fractions", 150),  # λ2
        (ensemble.GradientBoostingRegressor(), "fractions", 150),  # λ3
        (trees(), "both", 3000),  # K
        (trees(), "both", 3000),  # G
    ]
    fitted = [(it.fit(inputs[name][:rows], values[:rows]), name) for it, name, rows in recipes]
    product = linear_model.LogisticRegression().fit(amounts[:150], values[:150] > 0.4)
    return [(it, inputs[name]) for it, name in [*fitted, (product, "fractions")]]


def our_descriptors(alloys, jarvis=True):
    fractions = parse_many(alloys)[0]
    compact_statistics(fractions)
    for start in range(0, len(fractions) if jarvis else 0, ROWS_PER_BLOCK):
        jarvis_statistics(fractions.iloc[start : start + ROWS_PER_BLOCK])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--large", type=int, default=1_000_000, help="0 skips the large file")
    parser.add_argument("--sample", type=int, default=200, help="alloys that matminer gets")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    alloys = varied_alloys(max(options.rows, options.large, 3000))
    asked, sample = alloys[: options.rows], alloys[: options.sample]

    def show(name, seconds, peer=None, peak=None):
        ratio = "" if peer is None else "  {:.0f}x wall, {:.0f}x CPU".format(*peer / seconds)
        memory = "" if peak is None else f"  {peak:.2f} GB"
        print(
            f"{name:<50}{seconds[0]:8.2f} s wall{seconds[1]:8.2f} s CPU{ratio}{memory}", flush=True
        )

    print(
        f"{options.rows:,} alloys, {len(set(asked)):,} distinct. The peer is scaled from samples."
    )
    described = {}
    for name, featurize in matminer_featurizers().items():
        featurize(sample[:2])
        described[name] = timed(partial(featurize, sample)) * options.rows / len(sample)
        show(f"matminer, {name} descriptors", described[name])
    predicted = sum(
        timed(partial(estimator.predict, inputs)) * options.rows / len(inputs)
        for estimator, inputs in published_recipes(alloys)
    )
    show("scikit-learn, nine published recipes", predicted)
    descriptors = sum(described.values())
    peer = descriptors + predicted

    our_descriptors(alloys[:3000])  # so that no timing includes compiling
    show("martensia, the same descriptors", timed(partial(our_descriptors, asked)), descriptors)
    small = timed(partial(our_descriptors, asked, jarvis=False))
    show("  without JARVIS on either side", small, descriptors - described["jarvis"])
    with TemporaryDirectory() as folder:
        file, workspace = Path(folder, "alloys.csv"), martensia.Workspace(folder)
        martensia.predict(alloys[:3000], workspace=workspace)
        pd.DataFrame({"alloy": asked}).to_csv(file, index=False)
        show(
            "martensia.predict(file)",
            timed(lambda: martensia.predict(file, workspace=workspace)),
            peer,
        )
        to_csv = ("predict", file, "--out", "out.csv")
        seconds, peak = command(folder, *to_csv, "--no-report")
        show("martensia predict FILE --out out.csv", seconds, peer, peak)
        seconds, peak = command(folder, *to_csv)
        show("  with its page, logged in a new store", seconds, peer, peak)
        if options.large:
            pd.DataFrame({"alloy": alloys[: options.large]}).to_csv(file, index=False)
            seconds, peak = command(folder, *to_csv, "--no-report")
            show(f"  {options.large:,} rows, without the page", seconds, peak=peak)
    with TemporaryDirectory() as folder:
        for arguments in (["predict", "Ni50.3Ti29.7Hf20"], ["--help"]):
            runs = [command(folder, *arguments)[0] for _ in range(5)]
            show(f"martensia {' '.join(arguments)}, median of 5", np.median(runs, axis=0))


if __name__ == "__main__":
    main()
