from dataclasses import replace

import numpy as np
import pytest

from martensia.physics.apfc import CycleSettings
from martensia.physics.apfc.stretch_equation import StretchEquation
from martensia.physics.apfc.stretch_stepper import StretchStepper
from martensia.physics.theta import Theta


@pytest.fixture(scope="session")
def theta():
    return Theta(
        T0=475.9,
        H=37,
        a0=3.1,
        lambda1=0.92,
        lambda2=0.94,
        lambda3=1.15,
        product="B19'",
        K=140,
        G=40,
    )


@pytest.fixture
def make_stepper(theta):
    """Builds a stepper with no disorder, and no noise or strain coupling unless asked for."""

    def make(*, coupled=False, **overrides):
        alloy = theta if coupled else replace(theta, lambda1=1, lambda2=1, lambda3=1)
        settings = CycleSettings(**{"noise": 0} | overrides)
        equation = StretchEquation(alloy, settings, np.zeros(settings.shape))
        return equation, StretchStepper(equation, (theta.T0 - theta.H, theta.T0 + theta.H))

    return make


@pytest.fixture(scope="session")
def nitihf(theta):
    """Ni50.3Ti29.7Hf20, from its measured cell and its four measured temperatures."""
    cell = {"a0": 3.092, "lambda1": 0.9087, "lambda2": 0.9356, "lambda3": 1.1817, "beta": 103.3}
    return replace(theta, T0=431.45, H=33, width=28.5, **cell)
