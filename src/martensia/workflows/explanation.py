"""What drives a prediction: Shapley values of the steps that lead from Ni50Ti50 to the alloy."""

from collections.abc import Mapping
from math import comb

import numpy as np
import pandas as pd

from martensia.alloys.fractions import to_frame
from martensia.alloys.parsing import parse_composition
from martensia.alloys.sublattice import site_share
from martensia.alloys.tokens import Basis
from martensia.alloys.treatment import TREATMENT
from martensia.errors import MartensiaError
from martensia.workflows.models import load_models
from martensia.workflows.properties import predict_properties
from martensia.workspace import Workspace

MOST_ADDITIONS = 10


def explain(
    alloy: str,
    *,
    treatment: Mapping[str, float] | None = None,
    blind: bool = False,
    basis: Basis | None = None,
    workspace: Workspace | None = None,
) -> pd.DataFrame:
    """A column for each property. Its first row and the effects below it add up to its last row.

    A step is one added element in place of its site's host, the departure from equal sites, or
    the treatment. Its effect is the mean over every order in which the steps can be taken.
    """
    amounts = parse_composition(alloy, basis)
    added = [element for element in amounts if element not in ("Ni", "Ti")]
    if len(added) > MOST_ADDITIONS:
        raise MartensiaError(f"an explanation takes at most {MOST_ADDITIONS} added elements")
    nickel_site = _nickel_site_weights(list(amounts))
    excess = round(pd.Series(amounts) @ nickel_site - 0.5, 12) + 0.0
    steps = [f"{element} {100 * amounts[element]:.4g} at.%" for element in added]
    steps += [f"Ni site {100 * excess:+.3g} at.%", *(["treatment"] if treatment else [])]
    taken = np.arange(2 ** len(steps))[:, None] >> np.arange(len(steps)) & 1

    fractions = pd.DataFrame(taken[:, : len(added)] * [amounts[e] for e in added], columns=added)
    on_nickel_site = 0.5 + excess * taken[:, len(added)]
    weights = nickel_site[added]
    hosts = {
        "Ni": on_nickel_site - fractions @ weights,
        "Ti": 1 - on_nickel_site - fractions @ (1 - weights),
    }
    fractions = to_frame(fractions.assign(**hosts).round(12).clip(lower=0).to_dict("records"))
    states = pd.DataFrame(treatment or {}, index=fractions.index, columns=TREATMENT, dtype=float)
    states.loc[taken[:, -1] == 0] = np.nan
    table = predict_properties(load_models(workspace, blind=blind), fractions, states)
    values = table[[name for name in table if f"{name}_lo" in table]]

    count, others = len(steps), taken.sum(axis=1)[:, None] - taken
    orders = np.array([count * comb(count - 1, size) for size in range(count)])
    effects = ((2 * taken - 1) / orders[others]).T @ values.to_numpy()
    rows = [values.iloc[0], *effects, values.iloc[-1]]
    return pd.DataFrame(np.array(rows), ["Ni50Ti50", *steps, alloy], values.columns)


def _nickel_site_weights(elements: list[str]) -> pd.Series:
    """1 for an element of the Ni site, 0 for one of the Ti site, and ½ for one of neither."""
    pure = pd.DataFrame(np.eye(len(elements)), columns=elements)
    return pd.Series((1 + site_share(pure, "Ni") - site_share(pure, "Ti")) / 2, elements)
