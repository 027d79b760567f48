import subprocess
import sys

import numpy as np
import pytest

from martensia.alloys.elements import SYMBOLS, element_table, jarvis_table, miedema_table
from martensia.errors import MartensiaError


def test_symbols_follow_atomic_number():
    from pymatgen.core import Element

    assert element_table(["Number"])["Number"].tolist() == [Element(s).Z for s in SYMBOLS]


def test_gap_is_nan():
    assert np.isnan(element_table(["Electronegativity"]).at["Ar", "Electronegativity"])


@pytest.mark.parametrize("name", ["Hardness", "OxidationStates"])
def test_unusable_property_is_refused(name):
    with pytest.raises(MartensiaError, match=name):
        element_table([name])


def test_jarvis_holds_no_placeholders():
    table = jarvis_table().dropna()
    assert table.shape[1] == 438
    assert not table.abs().isin([9999, np.inf]).any(axis=None)
    assert (table[["KV", "GV", "C-0", "X", "e1", "me1"]] > 0).all(axis=None)
    np.testing.assert_allclose(table["elec_aff_mult_X"], table["elec_aff"] * table["X"])


def test_filled_stiffness_gives_back_its_moduli():
    row, source = jarvis_table().loc["La"], miedema_table().loc["La"]
    assert (row["C-0"] + 2 * row["C-1"]) / 3 == pytest.approx(source["compressibility"])
    assert (row["C-0"] - row["C-1"]) / 2 == pytest.approx(source["shear_modulus"])
    assert row["C-35"] == source["shear_modulus"]


@pytest.mark.parametrize("load", [jarvis_table, miedema_table, lambda: element_table(["Number"])])
def test_changing_a_table_does_not_reach_the_cache(load):
    table = load()
    table.iloc[:] = -1.0
    assert not load().equals(table)


def test_tables_are_read_without_slow_imports():
    code = (
        "import sys, martensia.alloys.parsing, martensia.alloys.descriptors as d;"
        "d.jarvis_labels(); d.compact_labels();"
        "sys.exit(bool({'matminer', 'pymatgen', 'numba'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
