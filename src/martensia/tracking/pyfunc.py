"""What `mlflow.pyfunc.load_model("models:/T0@champion")` runs."""

from typing import Any

import numpy as np
import pandas as pd

from martensia.alloys.fractions import to_frame
from martensia.alloys.parsing import parse_composition
from martensia.surrogates.model import Model
from martensia.surrogates.surrogate import Alloys


class FormulaModel:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, model_input: Any) -> np.ndarray:
        """A list of formulas, or a frame whose first column holds them."""
        typed = pd.DataFrame(model_input).iloc[:, 0]
        values = self.model.predict(Alloys(to_frame([parse_composition(text) for text in typed])))
        return self.model.labels(values) if self.model.classes else values


def _load_pyfunc(path: str) -> FormulaModel:
    return FormulaModel(Model.load(path))
