import numpy as np
import pytest
from scipy.signal import find_peaks

from martensia.errors import MartensiaError
from martensia.physics.apfc import CycleSettings, Snapshot, rebuild_density, run_cycle

LATTICE = {"a0": 3.1, "atomic_numbers": (28, 42)}


@pytest.fixture(scope="module")
def cooling(theta):
    return run_cycle(theta, CycleSettings(grid=(40, 32))).cooling


def atom_spacing(positions, line):
    peaks = positions[find_peaks(line, height=0.9 * line.max())[0]]
    return np.polyfit(np.arange(len(peaks)), peaks, 1)[0]


@pytest.mark.parametrize(("which", "stretches"), [(0, (1, 1)), (-1, (0.92, 1.15))])
def test_lattice_spacing_of_parent_and_product(cooling, which, stretches):
    density = rebuild_density(cooling.snapshots[which], **LATTICE, window=32)
    field = density.atomic_number
    row, column = np.unravel_index(field.argmax(), field.shape)
    spacings = atom_spacing(density.x, field[:, column]), atom_spacing(density.z, field[row])
    assert spacings == pytest.approx(3.1 * np.array(stretches), rel=2e-3)


def test_sublattices_interpenetrate_and_carry_their_atomic_numbers(cooling):
    density = rebuild_density(cooling.snapshots[0], **LATTICE, samples_per_cell=12)
    body_centres = np.roll(density.site_x, (6, 6), axis=(0, 1))
    np.testing.assert_allclose(density.site_y, body_centres, atol=1e-9)
    field = density.atomic_number
    assert (field.mean(), field.std()) == pytest.approx((0, 1), abs=1e-9)
    heights = [field.flat[site.argmax()] - field.min() for site in (density.site_x, density.site_y)]
    assert heights[1] / heights[0] == pytest.approx(42 / 28)


@pytest.mark.parametrize("centre", [(70, 20), (1, 62)])
def test_window_finds_the_front_even_across_the_edge(centre):
    m = np.zeros((96, 64))
    m[:8, :8] = 1
    m = np.roll(m, np.array(centre) - 4, axis=(0, 1))
    snapshot = Snapshot(temperature=400, fraction=m.mean(), m=m, strains=np.zeros((3, *m.shape)))
    assert rebuild_density(snapshot, **LATTICE).m.mean() == pytest.approx(8**2 / 16**2, abs=0.04)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"a0": 0}, "a0"),
        ({"atomic_numbers": (28, 0)}, "atomic number"),
        ({"window": 0}, "window"),
        ({"samples_per_cell": 10**6}, "samples_per_cell"),
    ],
)
def test_bad_lattice_is_refused(cooling, change, cause):
    with pytest.raises(MartensiaError, match=cause):
        rebuild_density(cooling.snapshots[0], **LATTICE | change)
