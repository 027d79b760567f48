"""Everything about a cycle that is not a property of the alloy."""

from dataclasses import dataclass
from typing import Any

from martensia.errors import MartensiaError
from martensia.physics import checks

MIN_GRID = 16
MAX_GRID = 2048
MODELS = ("stretch", "variant")

_POSITIVE = (
    "cell_size",
    "cooling_rate",
    "temperature_margin",
    "sample_interval",
    "barrier",
    "mobility",
    "strain_mobility",
    "modulus_unit",
)
_NON_NEGATIVE = (
    "gradient_energy",
    "strain_gradient_energy",
    "noise",
    "disorder_length",
    "elastic_energy",
    "twin_barrier",
    "twin_friction",
    "accommodation",
    "shear_disorder",
)


@dataclass(frozen=True, kw_only=True)
class CycleSettings:
    """Temperatures are in K. Length, time and energy are in the model's own units.

    Attributes:
        model: "stretch", or "variant" with shear, twins, elasticity and a finite width.
        grid: Cells per side, or (along x, along z). The domain is periodic.
        cell_size: Side of one cell.
        seed: Fixes the disorder and the noise.
        time_step: None takes 0.1, or less where stability needs it.
        cooling_rate: K per unit time, on both branches.
        temperature_margin: How far the cycle runs beyond the expected loop. It stops at 0 K.
        sample_interval: K between the points of the recorded curves.
        onset_fraction: A branch starts at this progress, and finishes this far from complete.
        barrier: B, the scale of the double well.
        gradient_energy, strain_gradient_energy: κ of m, and of each strain.
        mobility, strain_mobility: L of m, and of each strain.
        modulus_unit: GPa per unit of energy density.
        noise: Amplitude of ξ, which is white in space and time.
        disorder_amplitude: Standard deviation of the quenched field δT0. None takes 1 K for
            the stretch model, and 0.2 K for the variant model.
        disorder_length: Width of the Gaussian that smooths δT0.
        elastic_energy: What a plate of the worst orientation stores. From here on, the
            settings are the variant model's alone, and are energies in K.
        twin_barrier: B_t, the cost of mixing the two variants in one cell.
        twin_friction: The force on η below which twin boundaries stay put.
        accommodation: A, the stiffness with which the surroundings resist a mean shear.
        shear_disorder: Standard deviation of ζ, the frozen bias towards one variant.
    """

    model: str = "stretch"
    grid: int | tuple[int, int] = 256
    cell_size: float = 1.0
    seed: int = 0
    time_step: float | None = None
    cooling_rate: float = 0.1
    temperature_margin: float = 20.0
    sample_interval: float = 0.1
    onset_fraction: float = 0.05
    barrier: float = 1.0
    gradient_energy: float = 4.0
    strain_gradient_energy: float = 1.0
    mobility: float = 1.0
    strain_mobility: float = 1.0
    modulus_unit: float = 100.0
    noise: float = 1e-3
    disorder_amplitude: float | None = None
    disorder_length: float = 8.0
    elastic_energy: float = 40.0
    twin_barrier: float = 1.0
    twin_friction: float = 0.05
    accommodation: float = 1.0
    shear_disorder: float = 0.1

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise MartensiaError(
                f"model must be {' or '.join(MODELS)}, not {checks.shown(self.model)}"
            )
        clean: dict[str, Any] = {
            "grid": _grid(self.grid),
            "seed": checks.whole("seed", self.seed, 0),
            "onset_fraction": checks.between("onset_fraction", self.onset_fraction, 0, 0.5),
        }
        clean |= {name: checks.positive(name, getattr(self, name)) for name in _POSITIVE}
        clean |= {name: checks.non_negative(name, getattr(self, name)) for name in _NON_NEGATIVE}
        if self.time_step is not None:
            clean["time_step"] = checks.positive("time_step", self.time_step)
        if (amplitude := self.disorder_amplitude) is not None:
            clean["disorder_amplitude"] = checks.non_negative("disorder_amplitude", amplitude)
        for name, value in clean.items():
            object.__setattr__(self, name, value)

    @property
    def shape(self) -> tuple[int, int]:
        """The shape (nx, nz) of every field."""
        return (self.grid, self.grid) if isinstance(self.grid, int) else self.grid


def _grid(grid: object) -> int | tuple[int, ...]:
    if not isinstance(grid, tuple | list):
        return checks.whole("grid", grid, MIN_GRID, MAX_GRID)
    if len(grid) != 2:
        raise MartensiaError(f"grid must be one size or two, not {checks.shown(grid)}")
    return tuple(checks.whole("grid", side, MIN_GRID, MAX_GRID) for side in grid)
