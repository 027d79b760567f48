from functools import partial

import numpy as np
import pytest

from martensia.physics.cell import smooth_cell, voronoi_cell


@pytest.mark.parametrize(
    "generate", [smooth_cell, voronoi_cell, partial(voronoi_cell, isotropic=True)]
)
def test_a_seed_is_one_field_on_any_grid(generate):
    coarse = generate((10, 14), 7)
    np.testing.assert_allclose(generate((30, 70), 7)[1::3, 2::5], coarse, atol=1e-12)
    np.testing.assert_array_equal(coarse, coarse.mT)
    assert np.abs(generate((10, 14), 8) - coarse).max() > 0.1


def test_smooth_eigenvalues_span_their_range_with_four_waves():
    field = smooth_cell((128, 128), 0)
    eigenvalues = np.linalg.eigvalsh(field)
    assert (eigenvalues.min(), eigenvalues.max()) == pytest.approx((1 / np.e, np.e))
    modes = np.abs(np.fft.fft2(np.log(np.linalg.det(field)))) > 1e-6
    waves = np.abs(np.fft.fftfreq(128, 1 / 128))
    within = (waves >= 1) & (waves <= 4)
    np.testing.assert_array_equal(modes, np.outer(within, within))


def test_voronoi_grains_are_five_and_periodic():
    fields = np.array([voronoi_cell((64, 64), seed)[..., 0, 0] for seed in range(20)])
    assert {len(np.unique(field)) for field in fields} == {5}
    assert np.mean(fields[:, 0] != fields[:, -1]) < 0.1


def test_voronoi_eigenvalues_and_orientations_are_uniform():
    tensors = np.array([voronoi_cell((1, 1), (3, sample))[0, 0] for sample in range(1000)])
    eigenvalues, frames = np.linalg.eigh(tensors)
    quantiles = np.linspace(0, 1, 5)
    found = np.quantile(eigenvalues, quantiles)
    np.testing.assert_allclose(found, np.linspace(1 / np.e, np.e, 5), atol=0.1)
    angles = np.arctan2(frames[:, 1, 1], frames[:, 0, 1]) % np.pi
    np.testing.assert_allclose(np.quantile(angles, quantiles), np.pi * quantiles, atol=0.15)
    isotropic = voronoi_cell((6, 6, 6), 0, isotropic=True)
    np.testing.assert_array_equal(isotropic, isotropic[..., :1, :1] * np.eye(3))
