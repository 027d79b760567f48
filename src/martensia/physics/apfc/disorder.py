"""The frozen spread of local T0 that decides where the transformation starts."""

import numpy as np
from numpy.typing import ArrayLike

from martensia.errors import MartensiaError
from martensia.physics.apfc.settings import CycleSettings

# The variant model takes less, so that elasticity and not the disorder shapes its plates.
_USUAL_AMPLITUDE = {"stretch": 1.0, "variant": 0.2}


def quenched_disorder(settings: CycleSettings, *, stream: int = 0) -> np.ndarray:
    """δT0 in K, shape (nx, nz): smoothed white noise of zero mean and the set deviation.

    Each `stream` is an independent field from the same seed.
    """
    nx, nz = settings.shape
    kx = 2 * np.pi * np.fft.fftfreq(nx, settings.cell_size)
    kz = 2 * np.pi * np.fft.rfftfreq(nz, settings.cell_size)
    exponent = -0.5 * settings.disorder_length**2 * np.add.outer(kx**2, kz**2)
    exponent[0, 0] = -np.inf
    # Relative to the longest wave, so that a length beyond the domain cannot underflow them all.
    weights = np.exp(exponent - exponent.max())
    white = np.random.default_rng(settings.seed).standard_normal((stream + 1, *settings.shape))[-1]
    field = np.fft.irfft2(weights * np.fft.rfft2(white), s=settings.shape)
    amplitude = settings.disorder_amplitude
    if amplitude is None:
        amplitude = _USUAL_AMPLITUDE[settings.model]
    return field * (amplitude / field.std())


def checked_disorder(disorder: ArrayLike, settings: CycleSettings) -> np.ndarray:
    """A caller's own δT0, once it is known to fit the grid."""
    try:
        field = np.asarray(disorder, dtype=float)
    except (TypeError, ValueError) as error:
        raise MartensiaError("disorder must be an array of numbers") from error
    if field.shape != settings.shape:
        raise MartensiaError(f"disorder has shape {field.shape}, but the grid is {settings.shape}")
    if not np.isfinite(field).all():
        raise MartensiaError("disorder must be finite everywhere")
    return field
