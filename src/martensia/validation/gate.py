"""The checks that a model must pass before it may be promoted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Rule = Literal["at_least", "at_most"]
Gate = dict[str, dict[Rule, float]]


@dataclass(frozen=True)
class Check:
    name: str
    value: float
    rule: Rule
    threshold: float

    @property
    def passed(self) -> bool:
        """NaN fails either comparison."""
        if self.rule == "at_least":
            return self.value >= self.threshold
        return self.value <= self.threshold

    def __str__(self) -> str:
        sign = "≥" if self.rule == "at_least" else "≤"
        return f"{self.name} {self.value:.3f} (needs {sign} {self.threshold:g})"


@dataclass(frozen=True)
class Verdict:
    checks: tuple[Check, ...]

    @property
    def accepted(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)

    def __str__(self) -> str:
        failed = ", ".join(str(check) for check in self.checks if not check.passed)
        return "accepted" if self.accepted else f"rejected: {failed or 'the gate has no checks'}"


def judge(gate: Gate, evidence: Mapping[str, float]) -> Verdict:
    return Verdict(
        tuple(
            Check(name, float(evidence.get(name, math.nan)), rule, threshold)
            for name, rules in gate.items()
            for rule, threshold in rules.items()
        )
    )
