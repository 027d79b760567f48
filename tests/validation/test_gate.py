import math

import pytest

from martensia import load_settings
from martensia.validation.gate import judge

PUBLISHED_LIMITS = {
    "regression": {"mae_gain": 0.2, "r2": 0.2, "domain_ratio": 1.0},
    "classification": {"balanced_accuracy": 0.85, "domain_ratio": 1.0},
}


@pytest.mark.parametrize(("kind", "limits"), PUBLISHED_LIMITS.items())
def test_the_gate_accepts_the_published_limits_and_nothing_less(kind, limits):
    gate = load_settings().gate[kind]
    assert judge(gate, limits).accepted
    for name, limit in limits.items():
        just_outside = limit + (1e-9 if name == "domain_ratio" else -1e-9)
        missing = {other: value for other, value in limits.items() if other != name}
        for evidence in (limits | {name: just_outside}, limits | {name: math.nan}, missing):
            verdict = judge(gate, evidence)
            assert not verdict.accepted
            assert str(verdict).startswith(f"rejected: {name} ")


def test_a_gate_without_checks_accepts_nothing():
    assert not judge({}, {"r2": 1.0}).accepted
