import numpy as np
import pytest

from martensia.physics.shape_memory.polycrystal import Polycrystal
from martensia.physics.theta import Theta


@pytest.fixture(scope="session")
def niti():
    return Theta(
        T0=330,
        H=30,
        width=20,
        latent_heat=24,
        a0=3.015,
        lambda1=0.9321,
        lambda2=0.9663,
        lambda3=1.1065,
        product="B19'",
        beta=96.8,
        K=140,
        G=30,
        alloy="Ni50Ti50",
        composition={"Ni": 50, "Ti": 50},
    )


@pytest.fixture(scope="session")
def material(niti):
    return Polycrystal(niti, density=6.45, grains=24)


@pytest.fixture
def write_loop(tmp_path):
    """`write_loop(history)`: a file without a header, in °C, % and MPa."""

    def write(history):
        path = tmp_path / f"{history.stress[0]:g}MPa.txt"
        columns = [history.temperature - 273.15, 100 * history.strain, history.stress]
        np.savetxt(path, np.transpose(columns), delimiter="\t")
        return path

    return write
