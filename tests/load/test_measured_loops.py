import numpy as np
import pytest

from martensia.errors import MartensiaError
from martensia.physics.shape_memory.readings import IsobaricLoop, read_loop
from martensia.sheets.loops import read_measured_loop
from martensia.workflows.load_curves import compare
from martensia.workflows.load_material import build_material
from martensia.workspace import Workspace

# 2% of strain forms from 60 to 40 °C, and goes from 70 to 90 °C.
COOLING = np.linspace(120, 20, 51)
CELSIUS = np.concatenate([COOLING, COOLING[::-1]])
PERCENT = np.clip(np.concatenate([60 - COOLING, 90 - COOLING[::-1]]) / 10, 0, 2)
ROWS = list(zip(CELSIUS, PERCENT, strict=True))


def lines(form, rows=ROWS):
    return "\n".join(form.format(c=c, k=c + 273.15, e=e, f=e / 100) for c, e in rows)


@pytest.mark.parametrize(
    "text",
    [
        lines("{c}\t{e}\t150"),
        lines("  {c:.3e}   {e}  150"),
        lines("{c},{e},150", ROWS[51:] + ROWS[:51]),
        lines("{c};{e};150").replace(".", ","),
        lines("{c} {e} 150,0").replace(".", ","),
        "Time (s),Stress (GPa),Sample temperature (K),Strain [%]\n" + lines("1,0.15,{k},{e}"),
        "Specimen 4\nT,strain,stress\nK,fraction,MPa\n" + lines("{k},{f},150"),
        "T (K)  strain (%)  stress (MPa)\n" + lines("{k} {e} 150"),
    ],
    ids=[
        "tabs",
        "spaces",
        "heating first",
        "semicolons",
        "commas",
        "header",
        "units row",
        "spaced",
    ],
)
def test_layouts_give_the_same_loop(tmp_path, text):
    (path := tmp_path / "loop.txt").write_text(text)
    loop = read_measured_loop(path)
    reading = read_loop(loop)
    assert (loop.stress, reading.strain) == pytest.approx((150, 0.02))
    celsius = {name: kelvin - 273.15 for name, kelvin in reading.temperatures.items()}
    assert celsius == pytest.approx({"Ms": 60, "M50": 50, "Mf": 40, "As": 70, "A50": 80, "Af": 90})


def test_thermal_expansion_above_the_transformation_is_no_crossing():
    expanding = PERCENT + 0.04 * np.maximum(CELSIUS - 90, 0)
    reading = read_loop(IsobaricLoop(10, CELSIUS, expanding))
    assert reading.cooling == pytest.approx([55, 50, 45])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines("{c},{e}"), "line 1 needs a number for stress"),
        (lines("{c},{e},150") + "\n20,nan,150", "line 103 needs a number for strain"),
        (lines("{c},{e},150", ROWS[:51]), "one cooling and one heating"),
        (lines("{c},{e},150", ROWS * 2), "one cooling and one heating"),
        (lines("{c},{e},150", ROWS[:5]), "at least 10 rows"),
        (lines("{c},{e},{k}"), "not constant"),
        (lines("{e},{c},150"), "check the columns"),
        (lines("{c},{e},-150"), "along the stress"),
        (lines("{c},1,150"), "does not change"),
        (lines("{k} K,{e},150"), "in a column of °C"),
        ("T,strain (mm),stress\n" + lines("{c},{e},150"), "not a known unit of strain"),
        ("T,travel,stress\n" + lines("{c},{e},150"), "one column of strain"),
    ],
    ids=lambda text: "file" if "\n" in text else text,
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, cause):
    (path := tmp_path / "loop.csv").write_text(text)
    with pytest.raises(MartensiaError, match=f"loop.csv: .*{cause}"):
        read_measured_loop(path)


def test_two_measured_loops_predict_three_others(mirror, tmp_path):
    files = {it: mirror / f"isobaric-nitihf/{it}MPa.txt" for it in (50, 100, 200, 300, 400)}
    calibrate = [files.pop(100), files.pop(300)]
    built = build_material("Ni50.5Ti27.2Hf22.3", calibrate=calibrate, workspace=Workspace(tmp_path))
    errors = compare(built.polycrystal, [read_measured_loop(it) for it in files.values()]).abs()
    assert errors[["M50_error", "A50_error"]].max(axis=None) < 8
    assert errors.strain_error.max() < 0.4
