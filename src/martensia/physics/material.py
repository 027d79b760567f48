"""What a finite-element code or a learned model needs of a material with a history."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from martensia.errors import MartensiaError
from martensia.physics import checks

Array = NDArray[np.float64]


@runtime_checkable
class Material(Protocol):
    """A batch of independent material points. The caller keeps their state."""

    def initial_state(self, count: int) -> Array:
        """The state of `count` points that were never loaded, shape (count, state size)."""

    def __call__(
        self, state: Array, F: ArrayLike, temperature: ArrayLike, dt: float
    ) -> tuple[Array, Array]:
        """Take one step, and change no argument.

        Args:
            state: At the start of the step, shape (points, state size).
            F: The deformation gradient ∂x_i/∂X_j at its end, shape (points, 3, 3).
            temperature: At its end, in K: one number, or one for each point.
            dt: Its length in seconds.

        Returns:
            The Cauchy stress in MPa and in the axes of x, shape (points, 3, 3), and the new state.
        """


def checked_step(
    state: ArrayLike, F: ArrayLike, temperature: ArrayLike, dt: float, *, state_size: int
) -> tuple[Array, Array, Array]:
    """The state, F and one temperature for each point, or the reason to refuse them."""
    checks.non_negative("dt", dt)
    state, F, kelvin = (
        _numbers(name, it)
        for name, it in (("state", state), ("F", F), ("temperature", temperature))
    )
    if F.ndim != 3 or F.shape[1:] != (3, 3):
        raise MartensiaError(f"F must have the shape (points, 3, 3), not {F.shape}")
    if state.shape != (expected := (len(F), state_size)):
        raise MartensiaError(f"state must have the shape {expected}, not {state.shape}")
    if kelvin.shape not in ((), (len(F),)):
        raise MartensiaError(f"temperature must be one number or {len(F)}, not {kelvin.shape}")
    kelvin = np.full(len(F), kelvin)
    _require(np.isfinite(state).all(axis=1), "the state is not finite")
    _require(np.isfinite(F).all(axis=(1, 2)), "F is not finite")
    _require(np.linalg.det(F) > 0, "det F is not positive")
    _require(np.isfinite(kelvin) & (kelvin > 0), "the temperature is not a positive number of K")
    return state, F, kelvin


def _numbers(name: str, values: ArrayLike) -> Array:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise MartensiaError(f"{name} must hold numbers, not {checks.shown(values)}") from None


def _require(holds: ArrayLike, cause: str) -> None:
    if not np.all(holds):
        raise MartensiaError(f"{cause} at point {np.argmin(holds)}")
