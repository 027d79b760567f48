"""Sheets that could pass for other alloys than they hold give the right ones, or say why not."""

import pytest
from openpyxl import Workbook

from martensia.errors import MartensiaError
from martensia.sheets.reading import read_sheet


def percentages(sheet, row=0):
    return {name: round(100 * it, 2) for name, it in sheet.fractions.iloc[row].items() if it}


@pytest.mark.parametrize(
    ("content", "second", "first"),
    [
        ("Alloy,Ms,Af\nNi50Ti50,50,90\n\nAlloy,Af,Ms\nNi49Ti51,68,60", 4, 1),
        ("Alloy,Ms (C)\nNiTi,50\nAlloy,Ms (K)\nNiTi,323", 3, 1),
        ("Melt,Ms (C)\nNi50Ti50,50\nMelt,Af (C)\nNi50Ti50,90", 3, 1),
        ("Melts\nid,Ni,Ti,Hf\nA,50,40,10\nid,Ni,Ti,Zr\nB,50,35,15", 4, 2),
        ("id,Ni,Ti\nA,50,50\n\nid,Ni,Ti,Zr\nB,50,35,15", 4, 1),
        ("Ni,Ti\n" + "50,50\n" * 80 + "Cu,Al\n70,30", 82, 1),
        ("Alloy,Ms\n,°C\nNiTi,50\nAlloy,Ms\n,K\nNiTi,323", 5, 1),
        ("Ni,Ti\n50,50\nIn wt.%\nNi,Ti\n55.8,44.2", 3, 1),
    ],
)
def test_a_second_header_is_refused_by_its_line(read, content, second, first):
    with pytest.raises(MartensiaError, match=f"line {second} is a second header.* line {first}:"):
        read(content)


def test_a_repeated_header_is_skipped_with_its_units_and_lines_stay_true(read):
    sheet = read("Alloy,Ms\n,°C\nNiTi,50\nAlloy,Ms\n,°C\nNiTi,60")
    assert sheet.lines.tolist() == [3, 6]
    assert sheet.quantities(["Ms"])[0].Ms.tolist() == [323.15, 333.15]


@pytest.mark.parametrize(
    "content",
    [
        "Alloy,Ni,Ti\nNi50.8Ti49.2,55.87,44.13",
        "Alloy,Ni,Ti\nNi50.8Ti49.2 aged,55.87,44.13",
        "Alloy,Ni,Ti\nNi50.8Ti49.2,0.508,0.492",
        "Alloy,Ni,Ti\nTi-50.8Ni,50.8,49.2",
        "Alloy,Ni (wt.%),Ti (wt.%)\nNi50.8Ti49.2,55.9,bal",
        "Alloy,Ni (at.%),Hf (at.%),O (wt.%)\nNi50.8Ti49.2,50.8,0,0.04",
        "N,Alloy,O\n1,Ni50.8Ti49.2,400",
        "Alloy,Ni,Ti\nNiTi,50.8,49.2",
        "Alloy,Ni,Ti\nmelt 27,50.8,49.2\nNi50Ti50,55.08,44.92",
        "Melts from 99.9 wt.% pure elements\nAlloy,Ms\nNi50.8Ti49.2,5",
        "Ni of 99.9% by weight\nNi,Ti\n50.8,49.2",
        ",Impurities (wt.%),\nAlloy,O,C\nNi50.8Ti49.2,0.04,0.02",
        "Impurities (wt.%),,\nO,C,Alloy\n0.04,0.02,Ni50.8Ti49.2",
        ",Second phase (wt.%)\nAlloy,oxide\nNi50.8Ti49.2,2",
        ",Weighed (wt.%),\nAlloy,Ni,Ti\nNi50.8Ti49.2,55.87,44.13",
        "S.N.,Ni,Ti,Total (at.%)\n1,50.8,bal,100",
        "NI,TI,HF\n50.8,bal,n.d.",
    ],
)
def test_what_stands_around_an_alloy_does_not_change_it(read, content):
    sheet = read(content)
    assert not any(sheet.errors)
    assert percentages(sheet) == {"Ni": 50.8, "Ti": 49.2}


def test_the_option_goes_before_the_title(read):
    assert percentages(read("In wt.%\nalloy\nNi50Ti50", basis="at")) == {"Ni": 50, "Ti": 50}


def test_the_echo_lists_element_columns_that_give_no_amounts(read):
    assert "'O (wt.%)' only checked" in read("Alloy,O (wt.%)\nNiTi,0.04").understood[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Alloy,Ni,Ti\nNi50Ti50,51,49\nNi50Ti50,50,50", "contradicts 'Ni50Ti50'"),
        ("Alloy,Ni (at.%)\nNi50.8Ti49.2,55.87\nNiTi,", "Ni (at.%) is 55.87, which contradicts"),
        ("Alloy,Ni,Ti\nTi2Ni,50,50\nNiTi2,50,50", "contradicts 'Ti2Ni'"),
        ("Alloy,Ni (at.%)\nNiTi,50.8\nNiTi,50", "Ni (at.%) is 50.8, which contradicts 'NiTi'"),
        ("Alloy,Hf (at.%)\nNiTi,20\nNiTi,0", "Hf (at.%) is 20, which contradicts 'NiTi'"),
        ("Alloy,Hf (at.%)\nNiTiHf,tbd\nNiTi,", "'tbd' is not an amount"),
        ("Ni,Ti,Hf\n50,bal,#N/A\n50,bal,", "Hf: '#N/A' is not an amount"),
        ("Ni,Ti,Hf\n?,bal,10\n50,bal,-", "Ni: '?' is not an amount"),
        ("Ni,Ti,Hf\nNaN,bal,10\n50,bal,", "Ni: 'NaN' is not an amount"),
        ("Ni,Ti,Hf\n50,bal,TBD\n50,50,?", "Hf: 'TBD' is not an amount"),
        ("Alloy,Basis\nNi55Ti45,volume\nNi50Ti50,", "'volume' is neither at.% nor wt.%"),
    ],
)
def test_a_row_that_is_in_doubt_fails_alone(read, content, cause):
    sheet = read(content)
    assert cause in sheet.errors[0]
    assert (percentages(sheet), percentages(sheet, 1)) == ({}, {"Ni": 50, "Ti": 50})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("N,Ni,Ti\n1,50,bal\n2,51,bal\n3,52,bal", "'N' may not be an element, since it counts"),
        ("Ni,Ti,CR\n50,bal,10", "'CR' may not be an element, since its letter case"),
        ("Ni,Ti,Cr (%)\n50,bal,10", "may not be an element, since its unit"),
        ("Ni,Ti,Dopant (at.%)\n50,bal,10", "'Dopant .* names no element"),
        ("Ni,Ti,Hf addition at.%\n50,bal,10", "'Hf addition .* names no element"),
        ("Ni,Ti,X\nat.%,at.%,at.%\n50,bal,10", "'X' has amounts"),
        (",,Impurities (wt.%)\nNi,Ti,O\n50,bal,0.04", "wt.% stands above O only"),
    ],
)
def test_a_balance_hides_no_column_that_is_in_doubt(read, content, cause):
    with pytest.raises(MartensiaError, match=cause):
        read(content)


def test_a_unit_settles_a_column_that_only_looks_like_a_count(read):
    sheet = read("Ni,Ti,Fe (at.%)\nbal,50,1\nbal,50,2\nbal,50,3")
    assert percentages(sheet, 2) == {"Ni": 47, "Ti": 50, "Fe": 3}


def test_merged_cells_hold_for_each_row_but_not_for_each_element(tmp_path):
    book = Workbook()
    rows = [[50, "bal", 20, None, 100], [51, "bal", None, None, 90], [50, "bal", 5, None, 80]]
    for row in (["Ni", "Ti", "Hf", "Zr", "Temperature (°C)"], [None] * 4 + ["Ms"], *rows):
        book.active.append(row)
    for cells in ("A1:A2", "B1:B2", "C3:C4", "C5:D5"):
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "lab.xlsx")
    sheet = read_sheet(path)
    assert percentages(sheet, 1) == {"Ni": 51, "Ti": 29, "Hf": 20}
    assert sheet.errors == [None, None, "Zr: '#MERGED' is not an amount"]
    assert sheet.quantities(["Ms"])[0].Ms[0] == 373.15


def test_ageing_is_the_last_step_and_never_borrows_the_time_of_the_anneal(read):
    sheet = read(
        "alloy,Annealing temperature (C),Annealing time (h),Aging temperature (C),Aging time/min\n"
        "NiTi,900,1,500,30\nNiTi,900,1,,\nNiTi,900,1,0,0\nNiTi,900,1,500,"
    )
    table, _ = sheet.quantities(["anneal_temperature", "anneal_time"])
    assert table.anneal_temperature.tolist() == [773.15, 1173.15, 1173.15, 773.15]
    assert table.anneal_time.fillna(-1).tolist() == [0.5, 1, 1, -1]
    assert "ageing, that is its last step" in sheet.understood[-1]


def test_elements_may_be_spelled_out(read):
    assert percentages(read("Nickel,Ti,Hafnium\n50,bal,10")) == {"Ni": 50, "Ti": 40, "Hf": 10}


def test_a_footnote_states_the_basis_and_is_no_row(read):
    sheet = read("id,Ni,Ti\nA,55.8,44.2\n\nAll compositions in wt.%")
    assert (len(sheet), percentages(sheet)) == (1, {"Ni": 50.73, "Ti": 49.27})


def test_a_lone_t_is_a_temperature_or_a_time_by_its_unit(read):
    sheet = read("Alloy,Aging T (°C),Aging t (h),Applied stress level (MPa)\nNiTi,500,3,100")
    values = sheet.quantities(["anneal_temperature", "anneal_time", "stress"])[0]
    assert values.iloc[0].tolist() == [773.15, 3, 100]
