"""Predict the properties of typed alloys."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from martensia.alloys.parsing import parse_many
from martensia.alloys.tokens import Basis
from martensia.workflows.models import load_models
from martensia.workflows.properties import predict_properties
from martensia.workspace import Workspace


def predict(
    alloys: str | Sequence[str],
    *,
    blind: bool = False,
    basis: Basis | None = None,
    workspace: Workspace | None = None,
) -> pd.DataFrame:
    """One row for each alloy, in order. A row that cannot be read has only its `error`."""
    typed = [alloys] if isinstance(alloys, str) else list(alloys)
    models = load_models(workspace, blind=blind)
    fractions, errors = parse_many(typed, basis)
    readable = np.flatnonzero([error is None for error in errors])
    properties = predict_properties(models, fractions.iloc[readable]).set_axis(readable)
    amounts = (100 * fractions.iloc[readable]).round(8)
    compositions = {at: row[row > 0].to_dict() for at, row in amounts.iterrows()}
    table = pd.DataFrame(
        {"alloy": typed, "composition": pd.Series(compositions, dtype=object)},
        index=range(len(typed)),
    )
    table = table.join(properties).assign(error=errors)
    table.attrs["models"] = models.describe()
    return table
