"""The constants of the polycrystal that θ does not hold."""

from dataclasses import dataclass

from martensia.errors import MartensiaError
from martensia.physics import checks

_AVOGADRO = 0.602214076  # in units of 1e24, which turn Å³ into cm³
_ATOMS_PER_CELL = 2


@dataclass(frozen=True, kw_only=True)
class Accommodation:
    """How far neighbouring grains and twins hold back the strain of the variants.

    Attributes:
        strain_share: The part of a variant's lattice strain that reaches the polycrystal.
        orienting_stress: The resolved stress that makes a variant e times as common, MPa.
    """

    strain_share: float
    orienting_stress: float

    def __post_init__(self) -> None:
        for name in ("strain_share", "orienting_stress"):
            object.__setattr__(self, name, checks.positive(name, getattr(self, name)))
        if self.strain_share > 1:
            raise MartensiaError(f"strain_share must be at most 1, not {self.strain_share:g}")


# Fitted to the actuation strains of ten systems other than Ni-Ti-Hf, as
# benchmarks/load_validation.py repeats.
DEFAULT_ACCOMMODATION = Accommodation(strain_share=0.46, orienting_stress=38)


def b2_density(atomic_weight: float, a0: float) -> float:
    """In g/cm³, from the mean atomic weight in g/mol and a0 in Å."""
    return _ATOMS_PER_CELL * atomic_weight / (_AVOGADRO * a0**3)
