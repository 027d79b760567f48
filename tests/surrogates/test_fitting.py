import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from martensia.alloys.fractions import to_frame
from martensia.datasets import demo
from martensia.datasets.readers import TABLE_STATISTICS
from martensia.errors import MartensiaError
from martensia.surrogates.fitting import fit
from martensia.surrogates.intervals import Intervals
from martensia.surrogates.predictors import Linear
from martensia.surrogates.recipe import Family, Recipe
from martensia.surrogates.surrogate import Alloys
from martensia.validation.domain import Placement


class Spy:
    """Keeps the inputs of its latest fit."""

    def fit(self, inputs, output):
        Spy.inputs, self.predictor_ = inputs, Linear(np.zeros(inputs.shape[1]), 0.0)
        return self


FAMILIES = {
    "ridge": Family(estimator="sklearn.linear_model.Ridge", standardise=True),
    "spy": Family(estimator=f"{__name__}:Spy"),
}
RIDGE = Recipe(family="ridge", descriptors="fractions")


@pytest.fixture(scope="module")
def data():
    return demo.generate()[0].assign(scored=True)


def test_scaling_is_inside_the_model(data):
    ours = fit(RIDGE, data, "K", FAMILIES).predict(Alloys(data.fractions.iloc[:9, ::-1]))
    theirs = make_pipeline(StandardScaler(), Ridge()).fit(data.fractions, data.records.K)
    np.testing.assert_allclose(ours, theirs.predict(data.fractions[:9]))


def test_known_element_constants_are_recovered(data):
    elements = data.fractions.columns
    constants = np.random.default_rng(0).uniform(1, 100, (len(elements), len(TABLE_STATISTICS)))
    tabulated = data.assign(**(data.fractions @ constants).set_axis(TABLE_STATISTICS, axis=1))
    surrogate = fit(Recipe(family="ridge", descriptors="recovered"), tabulated, "K", FAMILIES)
    pure = Alloys(to_frame([{element: 1} for element in elements]))
    np.testing.assert_allclose(surrogate.inputs(pure)[0], constants)


def test_stacked_inputs_never_come_from_the_rows_own_system(data):
    recipe = Recipe(family="spy", descriptors="stacked", stack={"G": RIDGE})
    own = data.systems == "Cu-Ni-Ti"
    fit(recipe, data, "K", FAMILIES)
    before = Spy.inputs
    fit(recipe, data.assign(G=data.records.G + 100 * own), "K", FAMILIES)
    np.testing.assert_array_equal(Spy.inputs[own], before[own])
    assert not np.allclose(Spy.inputs[~own], before[~own])


@pytest.mark.parametrize(
    ("family", "descriptors", "cause"),
    [
        ("lasso", "fractions", "unknown family lasso"),
        ("ridge", "magic", "unknown descriptor set magic"),
        ("ridge", "stacked", "need a `stack`"),
    ],
)
def test_a_bad_recipe_is_named(data, family, descriptors, cause):
    with pytest.raises(MartensiaError, match=cause):
        fit(Recipe(family=family, descriptors=descriptors), data, "K", FAMILIES)


def test_intervals_cover_nine_in_ten_fresh_errors_near_and_far():
    rng = np.random.default_rng(0)

    def sample(count):
        distance, known = rng.uniform(0, 0.3, count), rng.random(count) < 0.5
        excess = np.maximum(rng.uniform(-1, 1, count), 0)
        size = np.where(known, 1, 3) * np.sqrt(0.03 + distance) * (1 + 4 * excess)
        return np.abs(size * rng.standard_t(4, count)), Placement(distance, known, excess)

    intervals = Intervals.calibrate(*sample(6000))
    errors, place = sample(40_000)
    covered = errors <= intervals.half_width(place)
    near, far, rich = place.distance < 0.05, place.distance > 0.25, place.nickel_excess > 0.5
    for rows in (place.known_system, ~place.known_system, near, far, rich):
        assert covered[rows].mean() == pytest.approx(0.9, abs=0.025)
