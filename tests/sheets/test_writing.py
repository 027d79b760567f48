"""Users' text stays text in the spreadsheets that are written."""

import csv

import pandas as pd
from openpyxl import load_workbook

from martensia.sheets.writing import write_csv, write_xlsx

TABLE = pd.DataFrame(
    {
        "=header": ["=1+1", "@SUM(A1)", "-2+3", " +A1", "-12.5", 'a,"b"\nc', "#N/A"],
        "number": [-1.5, None, 0, 1, 2, 3, 4],
        "mixed": ["=A1", 2, None, True, "x", "y", "z"],
    }
)


def test_csv_puts_an_apostrophe_before_formulas_alone(tmp_path):
    write_csv([TABLE[:2], TABLE[2:]], path := tmp_path / "out.csv")
    with path.open(newline="") as file:
        texts, numbers, mixed = zip(*csv.reader(file), strict=True)
    assert texts[:5] == ("'=header", "'=1+1", "'@SUM(A1)", "'-2+3", "' +A1")
    assert texts[5:] == ("-12.5", 'a,"b"\nc', "#N/A")
    assert (numbers[1:3], mixed[1:4]) == (("-1.5", ""), ("'=A1", "2", ""))


def test_xlsx_holds_text_as_it_is_and_numbers_as_numbers(tmp_path):
    write_xlsx(TABLE, path := tmp_path / "out.xlsx")
    texts, numbers, _ = load_workbook(path).active.columns
    assert [cell.value for cell in texts] == ["=header", *TABLE["=header"]]
    assert {cell.data_type for cell in texts} == {"s"}
    assert [cell.value for cell in numbers[1:3]] == [-1.5, None]
