import sys

import numpy as np
import pandas as pd
import pytest
from matminer.featurizers.composition import ElementProperty
from matminer.utils.data import AbstractData, MagpieData
from pymatgen.core import Composition, Element

from martensia.alloys.descriptors import (
    COMPACT_PROPERTIES,
    KINDS,
    compact_labels,
    compact_statistics,
    jarvis_labels,
    jarvis_statistics,
    statistic_labels,
    statistics,
)
from martensia.alloys.elements import SYMBOLS, element_table, jarvis_table
from martensia.alloys.fractions import to_frame
from martensia.errors import MartensiaError

pytestmark = pytest.mark.filterwarnings("ignore:The data_source has been specified")

ALLOYS = [
    {"Ni": 50.3, "Ti": 29.7, "Hf": 20},
    {"Fe": 70, "Cr": 20, "Ni": 10},
    {"Ti": 50, "Ni": 24.9, "Pd": 15, "Au": 10, "B": 0.1},
    {"Ti": 100},
]


class JarvisData(AbstractData):
    table = jarvis_table().to_dict()

    def get_elemental_property(self, elem, property_name):
        return self.table[property_name][elem.symbol]


def from_matminer(source, properties, stats):
    """Indexed by alloy, statistic and property."""
    featurizer = ElementProperty(source, list(properties), stats, impute_nan=True)
    values = np.array([featurizer.featurize(Composition(alloy)) for alloy in ALLOYS])
    return values.reshape(len(ALLOYS), len(properties), len(stats)).transpose(0, 2, 1)


def random_alloys(count):
    random = np.random.default_rng(0)
    draws = [
        (random.choice(SYMBOLS, 4, replace=False), random.random(4) ** 4) for _ in range(count)
    ]
    return to_frame([dict(zip(*draw, strict=True)) for draw in draws])


def compact(*alloys):
    return pd.DataFrame(compact_statistics(to_frame(alloys)), columns=compact_labels())


def test_compact_statistics_match_matminer():
    expected = from_matminer(MagpieData(), COMPACT_PROPERTIES, ["mean", "std_dev", "range"])
    # matminer's standard deviation has a small-sample correction that the spread lacks.
    expected[:, 1] *= np.sqrt(1 - (to_frame(ALLOYS).to_numpy() ** 2).sum(axis=1))[:, None]
    found = compact(*ALLOYS).to_numpy()
    np.testing.assert_allclose(found[:, :27], expected.reshape(-1, 27), rtol=1e-12, atol=1e-12)
    assert found[:, 28].tolist() == [len(alloy) for alloy in ALLOYS]


def test_jarvis_statistics_match_matminer():
    stats = ["mean", "avg_dev", "range", "maximum", "minimum", "mode"]
    expected = from_matminer(JarvisData(), jarvis_table().columns, stats)
    found = jarvis_statistics(to_frame(ALLOYS)).reshape(expected.shape)
    np.testing.assert_allclose(found[:, :2], expected[:, :2], rtol=1e-11, atol=1e-11)
    np.testing.assert_array_equal(found[:, 2:], expected[:, 2:])


def test_entropy_of_an_equal_binary_is_plus_ln_2():
    assert compact({"Ni": 50, "Ti": 50}).at[0, "entropy"] == pytest.approx(np.log(2))


def test_selected_jarvis_columns_equal_the_full_ones():
    frame, labels = to_frame(ALLOYS), jarvis_labels()
    columns = [labels.index("maximum Z"), 3, 2627, 3, 900]
    selected = jarvis_statistics(frame, columns)
    np.testing.assert_array_equal(selected, jarvis_statistics(frame)[:, columns])
    assert selected[:, 0].tolist() == [72, 28, 79, 22]
    assert jarvis_statistics(frame, []).shape == (len(ALLOYS), 0)


@pytest.mark.parametrize("describe", [compact_statistics, jarvis_statistics])
def test_row_is_bit_identical_alone_and_in_a_shuffled_batch(describe):
    alone, others = to_frame([ALLOYS[2]]), random_alloys(999)
    batch = pd.concat([others[:500], alone, others[500:]]).sample(frac=1, axis=1, random_state=0)
    assert describe(batch)[500].tobytes() == describe(alone)[0].tobytes()


@pytest.mark.parametrize(("describe", "rows"), [(compact_statistics, 500), (jarvis_statistics, 8)])
def test_small_job_skips_numba_and_gives_the_compiled_numbers(describe, rows, monkeypatch):
    frame = random_alloys(1000)
    compiled = describe(frame)[:rows]
    monkeypatch.delitem(sys.modules, "numba")
    monkeypatch.delattr("martensia.compiled._jit")
    monkeypatch.setattr("martensia.compiled._interpreted", 0)
    np.testing.assert_array_equal(describe(frame[:rows]), compiled)


@pytest.mark.parametrize("host", ["Ni", "Ti"])
def test_trace_moves_every_statistic_only_slightly(host):
    binary = {"Ni": 50, "Ti": 50}
    frame = to_frame([binary, binary | {host: 49.999, "Hf": 0.001}])
    before, after = statistics(frame, element_table(["Number"]), KINDS)
    # Without the fade, the maximum would go from nickel's 28 to hafnium's 72.
    assert np.abs(after - before).max() < 0.5


def test_element_fades_in_linearly():
    frame = compact(*({"Ti": 100 - hafnium, "Hf": hafnium} for hafnium in (0, 0.025, 0.05, 1)))
    assert frame["element count"].tolist() == pytest.approx([1, 1.5, 2, 2])
    assert frame["range Number"].tolist() == pytest.approx([0, 25, 50, 50], abs=0.01)


def test_tie_for_the_main_element_goes_to_the_higher_atomic_number():
    frame = to_frame([{"Ni": 50, "Ti": 50}, {"Ni": 49.9, "Ti": 50.1}])
    assert statistics(frame, element_table(["Number"]), ["main"]).ravel().tolist() == [28, 22]


def test_gap_reaches_only_its_own_row_and_property():
    table = pd.DataFrame({"full": [1, 2, 3], "holed": [1, np.nan, 3]}, index=["Ti", "Ni", "Hf"])
    frame = to_frame([{"Ti": 1, "Hf": 1}, {"Ti": 1, "Ni": 2, "Hf": 1}, {"Ti": 1, "Zr": 2}, {}])
    gaps = np.isnan(statistics(frame, table, KINDS))
    holed = [label.endswith("holed") for label in statistic_labels(table, KINDS)]
    assert not gaps[0].any()
    assert gaps[1].tolist() == holed
    assert gaps[2:].all()


@pytest.mark.parametrize("describe", [compact_statistics, jarvis_statistics])
def test_no_gaps_for_metals_or_interstitials(describe):
    metals = [symbol for symbol in SYMBOLS[:83] if Element(symbol).is_metal]
    symbols = [*metals, "Th", "U", "H", "B", "C", "N", "O", "Si", "Ge", "Sb"]
    assert np.isfinite(describe(to_frame([{symbol: 1} for symbol in symbols]))).all()


def test_unknown_statistic_is_refused():
    with pytest.raises(MartensiaError, match="median is not a statistic"):
        statistics(to_frame(ALLOYS), element_table(["Number"]), ["median"])
