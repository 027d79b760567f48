"""The properties that a user can name, and the models behind each."""

from collections.abc import Iterable, Mapping

from martensia.datasets.dataset import TEMPERATURES
from martensia.errors import MartensiaError
from martensia.workflows.models import ModelSet
from martensia.workflows.properties import STRETCHES

Classes = Mapping[str, tuple[str, ...]]  # by property; a number has none

# These are made consistent with each other, so one cannot be predicted without the rest.
_RESTS_ON = {
    **dict.fromkeys(TEMPERATURES, ("T0", "H", "width")),
    **dict.fromkeys(STRETCHES, tuple(STRETCHES)),
    "beta": ("beta", "product"),
}
_SYNONYMS = {"hysteresis": "h"}


def known_properties(models: ModelSet) -> Classes:
    own = {name: models[name].classes for name in models.served if not models[name].refines}
    return dict.fromkeys(TEMPERATURES if {"T0", "H"} <= set(own) else [], ()) | own


def property_named(typed: str, known: Classes) -> str:
    """In any letter case, and with λ and β for lambda and beta."""
    wanted = typed.strip().lower().replace("λ", "lambda").replace("β", "beta")
    for name in known:
        if name.lower() in (wanted, _SYNONYMS.get(wanted)):
            return name
    raise MartensiaError(f"unknown property {typed!r} (known: {', '.join(known)})")


def targets_behind(names: Iterable[str], models: ModelSet) -> list[str]:
    targets = (target for name in names for target in _RESTS_ON.get(name, (name,)))
    return [target for target in dict.fromkeys(targets) if target in models.served]


def medians_behind(names: Iterable[str], models: ModelSet) -> dict[str, list[str]]:
    """For each property, the targets for which a training median stands in."""
    return {
        name: [it for it in targets_behind([name], models) if models[it].is_median]
        for name in names
    }
