import pandas as pd
import pytest

from martensia.alloys.fractions import (
    atomic_to_weight,
    formulas,
    system_name,
    systems,
    to_frame,
    weight_to_atomic,
)
from martensia.errors import MartensiaError

SHEET = [{"Hf": 20, "Ti": 29.7, "Ni": 50.3}, {"Ti": 1, "Ni": 1}, {}, {"Ti": 0.5}]


def test_rows_sum_to_one_and_absent_elements_are_zero():
    frame = to_frame(SHEET)
    assert frame.sum(axis=1).tolist() == pytest.approx([1, 1, 0, 1])
    assert frame["Hf"].tolist() == pytest.approx([0.2, 0, 0, 0])


def test_systems_are_alphabetical():
    assert list(systems(to_frame(SHEET))) == ["Hf-Ni-Ti", "Ni-Ti", "", "Ti"]
    assert system_name("Ni-Ti-Hf") == system_name("ti – HF – ni") == "Hf-Ni-Ti"


def test_formulas_put_the_largest_first():
    assert formulas(to_frame(SHEET)) == ["Ni50.3Ti29.7Hf20", "Ni50Ti50", "", "Ti100"]


def test_rounding_noise_does_not_reorder_a_formula():
    assert formulas(pd.DataFrame({"Ti": [0.5 + 1e-15], "Ni": [0.5]})) == ["Ni50Ti50"]


def test_weight_conversion_keeps_labels_and_inverts():
    frame = pd.DataFrame({"Ni": [0.5], "Ti": [0.5]}, index=["melt 7"])
    weights = atomic_to_weight(frame)
    assert weights.at["melt 7", "Ni"] == pytest.approx(58.6934 / (58.6934 + 47.867))
    pd.testing.assert_frame_equal(weight_to_atomic(weights), frame)


@pytest.mark.parametrize(
    ("call", "argument", "cause"),
    [
        (system_name, "Ni-Tx", "Tx is not an element"),
        (system_name, "Ni-", "not a chemical system"),
        (to_frame, [{"Ni": 1, "Ms": 300}], "Ms is not an element"),
        (to_frame, [{"Ni": 1, "Ti": -0.1}], "negative"),
        (systems, pd.DataFrame([[0.5, 0.5]], columns=["Ni", "Ni"]), "Ni has two columns"),
    ],
)
def test_bad_input_is_refused(call, argument, cause):
    with pytest.raises(MartensiaError, match=cause):
        call(argument)
