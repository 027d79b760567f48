import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from martensia.alloys.fractions import to_frame
from martensia.validation.domain import Domain


def random_alloys(rng, count):
    amounts = rng.random((count, 6)) * (rng.random((count, 6)) < [1, 1, 0.4, 0.4, 0.4, 0.4])
    fractions = amounts / amounts.sum(axis=1, keepdims=True)
    return pd.DataFrame(fractions, columns=["Ni", "Ti", "Hf", "Cu", "Pd", "Zr"])


@pytest.mark.parametrize("seed", range(3))
def test_radius_and_distances_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    training, asked = random_alloys(rng, 60), random_alloys(rng, 20)
    other_system = cdist(training > 0, training > 0, "hamming") > 0
    radius = np.percentile(np.where(other_system, cdist(training, training), np.inf).min(1), 95)
    domain, reordered = Domain.around(training), asked.iloc[:, ::-1]
    np.testing.assert_allclose(domain.ratio(reordered), cdist(asked, training).min(1) / radius)
    known = cdist(asked > 0, training > 0, "hamming").min(1) == 0
    np.testing.assert_array_equal(domain.place(reordered).known_system, known)


def test_a_trace_of_an_unseen_element_is_outside():
    domain = Domain.around(random_alloys(np.random.default_rng(0), 60))
    seen = domain.frame.iloc[0].to_dict()
    inside, outside = domain.ratio(to_frame([seen, seen | {"Au": 1e-6}]))
    assert inside < 1e-6 and outside == np.inf


def test_one_system_alone_has_no_domain():
    alloys = to_frame([{"Ni": 50, "Ti": 50}, {"Ni": 51, "Ti": 49}])
    assert (Domain.around(alloys).ratio(alloys) > 1).all()
