"""Replay a search for alloys on measured data, and count its picks against random ones.

Only the training systems are used. Each search starts from a few alloys that miss the window, and
its models and intervals come from nothing but what it has picked so far.
"""

import argparse
import sys

import numpy as np
import pandas as pd

import martensia
from martensia.alloys.sublattice import sublattice_descriptors
from martensia.datasets.sources import SourcesUnreachable
from martensia.datasets.views import medians
from martensia.surrogates.gaussian_process import GaussianProcess
from martensia.surrogates.intervals import COVERAGE, Growth
from martensia.validation.domain import Placement, nearest_rows
from martensia.workflows.design.chance import chance
from martensia.workflows.design.ranking import next_experiments
from martensia.workflows.design.specification import Specification, Window
from martensia.workflows.holdout_scores import measured_temperatures
from martensia.workflows.parallel import fan_out

STARTS = 5
FLOOR = 0.03
# Name → the width of the window on Af in K, and the share of its alloys that a cap on H lets in.
KINDS = {"Af within 20 K": (20, 1.0), "Af within 50 K, low H": (50, 0.25)}


def pool_of(tables):
    """The median of each composition that has all four temperatures, without the hold-out."""
    return medians(measured_temperatures(tables.blind("temperatures")))


def specifications(records, span, share, count):
    """Windows spread evenly over the measured Af, whether alloys are common there or rare."""
    for centre in np.linspace(*records.Af.quantile([0.02, 0.98]), count):
        windows = [Window("Af", centre - span / 2, centre + span / 2)]
        inside = records[Specification(tuple(windows), {}).is_met(records)]
        if len(inside):
            cap = [Window("H", high=inside.H.quantile(share))] if share < 1 else []
            yield Specification((*windows, *cap), {})


def picks_needed(pool, specification, seed):
    """The picks up to the first hit, and the exact mean of that number for random picks."""
    hits = specification.is_met(pool.records)
    points, inputs = pool.fractions.to_numpy(), sublattice_descriptors(pool.fractions).to_numpy()
    measured = {name: pool.records[name].to_numpy() for name in ("T0", "H", "width")}
    seen = list(np.random.default_rng(seed).choice(np.flatnonzero(~hits), STARTS, replace=False))
    # Intervals are scaled by the errors of earlier picks, made before they were measured.
    shape = Growth(1.0, FLOOR, 0.0)
    errors = {
        name: list(abs(values[seen] - np.median(values[seen])) / FLOOR**0.5)
        for name, values in measured.items()
    }
    while True:
        distance = nearest_rows(points, points[seen])[0]
        distance[seen] = 0
        growth = shape(Placement(distance, np.ones(len(pool), bool), np.zeros(len(pool))))
        predicted = {}
        for name, values in measured.items():
            model = GaussianProcess(iterations=0).fit(inputs[seen], values[seen])
            centre = model.predictor_(inputs)
            half = np.quantile(errors[name], COVERAGE) * growth
            predicted |= {name: centre, f"{name}_lo": centre - half, f"{name}_hi": centre + half}
        probability = chance(pd.DataFrame(predicted), specification)
        (pick,) = next_experiments(pool.fractions, probability, distance, 1)
        seen.append(pick)
        if hits[pick]:
            return len(seen) - STARTS, (len(pool) - STARTS + 1) / (hits.sum() + 1)
        for name, values in measured.items():
            errors[name].append(abs(values[pick] - predicted[name][pick]) / growth[pick])


def replay(pool, span, share, *, windows, seeds, jobs=1):
    """A row for each search: its `window`, `picks` and `random`."""
    asked = list(specifications(pool.records, span, share, windows))
    tasks = [(pool, each, (at, seed)) for at, each in enumerate(asked) for seed in range(seeds)]
    table = pd.DataFrame(fan_out(picks_needed, tasks, jobs), columns=["picks", "random"])
    return table.assign(window=np.repeat(range(len(asked)), seeds))


def summary(searches):
    """The ratio's 90% interval is a bootstrap over windows."""
    means = searches.groupby("window").mean()
    draws = means.to_numpy()[np.random.default_rng(0).integers(len(means), size=(2000, len(means)))]
    low, high = np.quantile(draws[..., 0].sum(axis=1) / draws[..., 1].sum(axis=1), [0.05, 0.95])
    return {
        "searches": len(searches),
        "mean picks": searches.picks.mean(),
        "at random": searches.random.mean(),
        "ratio": searches.picks.mean() / searches.random.mean(),
        "90% interval": f"{low:.2f} to {high:.2f}",
        "windows at half or less": f"{(means.picks <= means.random / 2).sum()} of {len(means)}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    try:
        pool = pool_of(martensia.load_tables(martensia.load_settings()))
    except SourcesUnreachable as error:
        print(f"the replay is skipped: {error}", file=sys.stderr)
        return
    searches = {name: replay(pool, *kind, **vars(options), jobs=-1) for name, kind in KINDS.items()}
    print(
        f"Replay on {len(pool)} measured alloys, from {STARTS} starts. The aim is a ratio of 0.5."
    )
    table = pd.DataFrame({name: summary(each) for name, each in searches.items()}).T
    print(table.to_markdown(floatfmt=".3g"))


if __name__ == "__main__":
    main()
