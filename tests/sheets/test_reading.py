"""Files as people save them read like a clean one, or give a message that names the cause."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from martensia.errors import MartensiaError
from martensia.sheets import grid
from martensia.sheets.reading import Problem, read_sheet

ROWS = "Ni50.3Ti29.7Hf20,150.5\nNi50Ti50,-12\n"
CLEAN = "alloy,Ms (°C)\n" + ROWS
SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": "alloy;Ms/℃\nNi50,3Ti29,7Hf20;150,5\nNi50Ti50;−12\n",
    "title and empty rows": "DSC, March\n\n" + CLEAN.replace("\nNi50Ti", "\n,\n\nNi50Ti"),
    "units row": "Composition,MS\nat.%,[deg C]\nNi50.3Ti29.7Hf20,150.5\nNi50Ti50,-12\n",
    "units in cells": "alloy,Ms\nNi50.3Ti29.7Hf20,150.5 ± 2 °C\nNi50Ti50,261.15 K\n",
    "found by content": "id,melt,Ms_K\nB1S2,Ni50.3Ti29.7Hf20,423.65\nB2S3,Ni50Ti50,261.15\n",
    "elements": "No.,ni,TI,Hf,Ms (C)\n1,50.3,29.7,20,150.5\n2,50,50,,-12\n",
    "header like a formula": CLEAN.replace("(°C)", "(°C),NiTi powder,CoCr"),
    "fractions": "Ni,Ti,Hf,Ms (C)\n0.503,0.297,0.2,150.5\n0.5,0.5,-,-12\n",
    "balance": "Ni at.%,Ti,Hf (nominal),Ms (C)\n50.3,bal.,20,150.5\n50,Balance,0,-12\n",
    "beside a family": "Alloy,Ni,Ti,Hf,Ms (C)\nNiTiHf,50.3,29.7,20,150.5\nNiTi,50,50,,-12\n",
    "unit in the upper tier": ",Temperature (°C),\nalloy,Ms,Mf\n" + ROWS,
    "alloy in the upper tier": "alloy,Temperature (°C),\n,Ms,Mf\n" + ROWS,
    "header repeated": CLEAN.replace("\nNi50Ti", "\n\nAlloy,Ms (°C)\nNi50Ti"),
    "remarks above": "Material,NiTi\nOperator,Jo\nLoad,none\n" + CLEAN,
    "two tiers": "Composition (at.%),,,Ms (°C)\nNi,Ti,Hf,\n50.3,29.7,20,150.5\n50,50,,-12\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_each_way_of_saving_reads_like_the_clean_file(read, content):
    sheet = read(content)
    assert sheet.errors == [None, None]
    expected = [[0.503, 0.297, 0.2], [0.5, 0.5, 0]]
    np.testing.assert_allclose(sheet.fractions[["Ni", "Ti", "Hf"]], expected)
    table, problems = sheet.quantities(["Ms", "Af"])
    assert (table.Ms.tolist(), problems) == ([423.65, 261.15], [])


@pytest.mark.parametrize(
    ("content", "basis"),
    [
        ("Ni (wt%),Ti (wt%)\n55.8,44.2", None),
        ("Ni (wt%),Ti (wt%)\n55.8,44.2", "at"),
        ("Ni,Ti\nmass %,mass %\n55.8,bal", None),
        ("Melts, in wt.%\nNi,Ti\n55.8,44.2", None),
        ("Ni,Ti,basis\n55.8,44.2,wt%", None),
        ("Ni,Ti\n55.8 wt%,bal", None),
        ("Ni,Ti\n55.8,44.2", "wt"),
        ("alloy (wt.%)\nTi-55.8Ni", None),
        ("Alloy (% w/w)\nNi55.8Ti44.2", None),
        ("Alloy (by weight)\nNi55.8Ti44.2", None),
        ("alloy,Basis\nNi55.8Ti44.2,weight", None),
        ("alloy,Basis\nNi55.8Ti44.2,Mass", None),
        ("alloy,at/wt\nNi55.8Ti44.2,by weight", None),
        ("Compositions by weight\nNi (%),Ti (%)\n55.8,44.2", None),
        ("Melts, in wt.%\nalloy,Ms\nNi55.8Ti44.2,5", None),
        ("Melts in wt.%, March\nid,Ni,Ti\nA,55.8,44.2", None),
        (",wt.%,,Temperatures (°C)\nid,Ni,Ti,Ms\nA,55.8,44.2,5", "at"),
        ("alloy,Ni (wt%),Ti (wt%)\nNi55.8Ti44.2,55.8,44.2", None),
    ],
)
def test_weights_are_converted_wherever_the_basis_is_stated(read, content, basis):
    sheet = read(content, basis=basis)
    assert sheet.fractions.Ni[0] == pytest.approx(0.5073, abs=1e-4)
    assert "wt.%" in sheet.understood[0]


def test_silent_element_columns_are_atomic_and_the_echo_says_so(read):
    sheet = read("Ni,Ti\n55.8,44.2")
    assert sheet.typed == ["Ni55.8Ti44.2"]
    assert "at.% (assumed" in sheet.understood[0]


@pytest.mark.parametrize(
    ("content", "typed"),
    [
        ("Ti\nNiTi\nTi50Ni50", ["Ti", "NiTi", "Ti50Ni50"]),
        ("alloy\nNi50,3Ti49,7\nNi50,1Ti49,9", ["Ni50,3Ti49,7", "Ni50,1Ti49,9"]),
        ("sample,melt\nB1,NiTi", ["NiTi"]),
        ("sample,alloy\nA,Ti\nB,NiTi", ["Ti", "NiTi"]),
    ],
)
def test_no_alloy_is_taken_for_a_header_or_for_units(read, content, typed):
    assert read(content).typed == typed


def test_letters_are_told_apart_as_elements_and_quantities(read):
    sheet = read(
        "Ni,Ti,V,B (at.%),As (°C),H,K (GPa),a (nm),B,c (Å)\n49,49,1.5,0.5,20,30,140,0.29,4.1,4.6",
        units={"length": "A"},
    )
    assert sheet.typed == ["Ni49Ti49V1.5B0.5"]
    table, _ = sheet.quantities(["As", "K", "a", "b", "c"])
    assert table.iloc[0, :5].tolist() == [293.15, 140, 2.9, 4.1, 4.6]


def test_synonyms_and_their_units(read):
    sheet = read(
        "alloy,Aging temp. (°F),ageing time/min,ΔH (kJ/mol),Load [GPa],Cold work,Martensite,DOI\n"
        "NiTi,932,90,-1.066,0.1,30,B19′,10.1/x"
    )
    expected = {"anneal_temperature": 773.15, "anneal_time": 1.5, "latent_heat": 20.007}
    expected |= {"stress": 100, "cold_work": 30, "product": "B19'", "reference": "10.1/x"}
    assert sheet.quantities(expected)[0].iloc[0].to_dict() == pytest.approx(expected, abs=1e-3)


def test_words_are_results_or_gaps_and_never_zero(read):
    cells = ["No transformation", "none", "<-150", "n.d.", "", "12..5", "-300"]
    sheet = read("alloy,Ms (°C)\n" + "".join(f"NiTi,{cell}\n" for cell in cells))
    table, problems = sheet.quantities(["Ms"])
    assert table.Ms.isna().all()
    assert table.no_transformation.tolist() == [True] * 3 + [False] * 4
    assert problems == [
        Problem(7, "Ms (°C)", "'12..5' is not a number"),
        Problem(8, "Ms (°C)", "'-300' is at or below absolute zero"),
    ]


def test_a_missing_unit_is_asked_for_by_name_and_only_when_needed(read):
    content = "alloy,Ms,Af (K)\nNiTi,20,330"
    assert read(content).quantities(["Af"])[0].Af[0] == 330
    with pytest.raises(MartensiaError, match=r"--unit Ms=C \(or --unit temperature=C\)"):
        read(content).quantities(["Ms"])
    table, _ = read(content, units={"temperature": "C"}).quantities(["Ms", "Af"])
    assert (table.Ms[0], table.Af[0]) == (293.15, 330)


@pytest.mark.parametrize(
    ("other", "cell", "hours"),
    [("0,5", "1.050", 1050), ("0.5", "1,050", 1050), ("0,5", "1,050", 1.05), ("1", "1.050", None)],
)
def test_other_numbers_settle_a_thousands_separator(read, other, cell, hours):
    sheet = read(f"alloy;anneal time (h)\nNiTi;{other}\nNiTi;{cell}")
    table, problems = sheet.quantities(["anneal_time"])
    assert table.anneal_time[1] == pytest.approx(hours or np.nan, nan_ok=True)
    assert len(problems) == (hours is None)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("50,30,2", "add up to 82"),
        ("50,x,", "Ti: 'x' is not an amount"),
        ("101,-1,", "Ti: '-1' is not an amount"),
        ("50,bal,bal", "only one"),
        ("0.5,bal,", "percentages or fractions"),
        ("50,50,0,3", "more cells than the header"),
    ],
)
def test_a_bad_row_names_its_cause_and_loses_no_other(read, row, cause):
    sheet = read(f"Ni,Ti,Hf\n\n{row}\n50,50,\n")
    assert cause in sheet.errors[0]
    assert sheet.errors[1] is None
    assert (sheet.lines.tolist(), sheet.fractions.sum(axis=1).tolist()) == ([3, 4], [0, 1])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (b"GIF89a\0\0\0", "save it as CSV UTF-8"),
        ("id,phase\n1,beta", "no alloys"),
        ("x,y\n1,2", "no alloys"),
        ("Ni (at.%),Ti (wt.%)\n50,50", "mix at.% and wt.%"),
        ("Ni,Ti,ni\n25,50,25", "Ni has two columns"),
        ('alloy,note\nNiTi,"5 mm\nNiTi,b', "line 2 opens a quotation mark"),
        ("alloy" + ",x" * 500 + "\nNiTi", "at most 500 columns"),
        (b"PK\x03\x04 cut short", "not an xlsx workbook"),
        (b"\xd0\xcf\x11\xe0", "save it as xlsx"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, content, cause):
    with pytest.raises(MartensiaError, match=cause):
        read(content)


@pytest.mark.parametrize(("limit", "what"), [("MAX_BYTES", "bytes"), ("MAX_ROWS", "rows")])
def test_limits(read, monkeypatch, limit, what):
    monkeypatch.setattr(grid, limit, 100)
    with pytest.raises(MartensiaError, match=f"at most 100 {what}"):
        read("alloy\n" + "NiTi\n" * 200)


def test_a_workbook_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MAX_UNPACKED_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 10_001)
    with pytest.raises(MartensiaError, match="when unpacked"):
        read_sheet(tmp_path / "big.xlsx")


def test_a_workbook_with_notes_percentages_and_an_uncalculated_formula(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    data = book.create_sheet("melts")
    for row in (["Ni", "Ti", "Hf", "cold work"], [], [50, 50, None, 0.3], [50, "bal", "=10*2"]):
        data.append(row)
    data["D3"].number_format = "0%"
    book.save(path := tmp_path / "lab.xlsx")
    sheet = read_sheet(path)
    assert sheet.errors == [None, "Hf: '=10*2' is not an amount"]
    assert (sheet.lines.tolist(), sheet.quantities(["cold_work"])[0].cold_work[0]) == ([3, 4], 30)
    with pytest.raises(MartensiaError, match="found: Sheet, melts"):
        read_sheet(path, sheet="other")


def test_own_cells_are_untouched(read):
    assert read("id,alloy\n007,NiTi\n1.10,NiTi").cells.id.tolist() == ["007", "1.10"]
    frame = pd.DataFrame({"Ni": [50.0, 40], "Ti": [50, 50], "Cu": [np.nan, 10]}, index=[7, 3])
    sheet = read_sheet(frame)
    pd.testing.assert_frame_equal(sheet.cells, frame.reset_index(drop=True))
    assert sheet.typed == ["Ni50Ti50", "Ti50Ni40Cu10"]
