import html
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import martensia
from martensia.cli.main import main
from martensia.physics.cell import solve_cell, voronoi_cell
from martensia.tracking.runs import Tracker

# Rows of an image: horizontal layers, a quarter of them white.
LAYERS = np.repeat(np.array([255, 0, 0, 0, 255, 0, 0, 0], np.uint8)[:, None], 6, axis=1)
GREYS = ("--phase", "0=1", "--phase", "255=100")
ALONG, ACROSS = 25.75, 1 / 0.7525


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def record(*arguments):
        main(["homogenize", *arguments, "--no-report", "--format", "json"])
        return json.loads(capsys.readouterr().out)

    return record


def saved(content, name="cell.npy"):
    if name.endswith(".npy"):
        np.save(name, content)
    else:
        Image.fromarray(content).save(name)
    return name


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "I;16"])
@pytest.mark.parametrize("name", ["layers.png", "layers.tif"])
def test_horizontal_layers_conduct_along_x(run, mode, name):
    Image.fromarray(LAYERS).convert(mode).save(name)
    record = run(name, *GREYS, "--method", "solver")
    np.testing.assert_allclose(record["effective"], np.diag([ALONG, ACROSS]), atol=1e-9)
    np.testing.assert_allclose([record["voigt"][1][1], record["reuss"][0][0]], [ALONG, ACROSS])
    assert record["grid"] == [6, 8]
    assert record["phases"][1] == {"name": "255", "diffusivity": 100, "fraction": 0.25}
    assert record["residual"] <= 1e-6 < record["iterations"]


def test_y_points_up(run):
    rows, columns = np.indices((16, 16))
    rising_to_the_right = np.uint8(255) * ((rows + columns) % 8 < 4)
    assert run(saved(rising_to_the_right, "slash.png"), *GREYS)["effective"][0][1] > 10


def test_pages_of_a_stack_run_along_z(run):
    first, *rest = (Image.new("L", (3, 2), int(grey)) for grey in LAYERS[:, 0])
    first.save("stack.tif", save_all=True, append_images=rest)
    record = run("stack.tif", *GREYS)
    assert record["grid"] == [3, 2, 8]
    np.testing.assert_allclose(record["effective"], np.diag([ALONG, ALONG, ACROSS]), atol=1e-9)


@pytest.mark.parametrize("red", ["red", "#FF0000", "255,0,0"])
def test_colours_name_phases(run, red):
    name = saved(np.dstack([LAYERS, 0 * LAYERS, 255 - LAYERS]), "colours.png")
    record = run(name, "--phase", f"{red}=100", "--phase", "blue=1")
    assert record["effective"][0][0] == pytest.approx(ALONG)


def test_arrays_are_indexed_by_x_first(run):
    field = np.where(LAYERS, 100, 1).astype(np.float32)
    expected = pytest.approx([ACROSS, ALONG])
    assert np.diag(run(saved(LAYERS), *GREYS)["effective"]) == expected
    assert np.diag(run(saved(field))["effective"]) == expected
    assert np.diag(run(saved(field.T, "field.tif"))["effective"]) == expected
    labelled = martensia.homogenize(field / 10, {0.1: 1, 10: 100}, report=False)
    assert np.diag(labelled.effective) == expected


@pytest.mark.parametrize("shape", [(9, 12), (4, 5, 6)])
def test_a_tensor_field_with_long_pixels(run, shape):
    field, sizes = voronoi_cell(shape, 0), np.arange(1, len(shape) + 1)
    record = run(saved(field), "--pixel-size", *map(str, sizes))
    stretch = np.outer(sizes, sizes)
    np.testing.assert_allclose(
        record["effective"], stretch * solve_cell(field / stretch).effective, atol=1e-9
    )


def test_the_table(capsys):
    main(["homogenize", saved(LAYERS, "layers.png"), *GREYS, "--no-report"])
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["yy", "1.3289", "1.3289", "25.75"] in rows
    assert ["255", "100", "0.25"] in rows


def test_the_page_is_logged_and_keeps_a_name_as_text(workspace):
    name = saved(voronoi_cell((4, 5, 6), 0), "<b>cell.npy")
    result = martensia.homogenize(name, workspace=workspace)
    text = result.page.read_text("utf-8")
    assert html.escape(name) in text
    assert name not in text
    client = Tracker(workspace).client
    (logged,) = client.search_runs([client.get_experiment_by_name("pages").experiment_id])
    assert logged.data.metrics["effective_yz"] == pytest.approx(result.effective[1, 2])
    other = martensia.homogenize(saved(LAYERS + 1.0, name), track=False, workspace=workspace)
    assert other.page != result.page


def with_pixel(tensor):
    field = np.broadcast_to(np.eye(2), (4, 4, 2, 2)).copy()
    field[1, 2] = tensor
    return saved(field)


def cut_short(name):
    Path(name).write_bytes(Path(name).read_bytes()[:-40])
    return name


def hollow_npy():
    np.lib.format.open_memmap("huge.npy", "w+", np.uint8, (300, 300, 300))
    return "huge.npy"


def huge_png():
    Image.new("1", (5000, 4000)).save("huge.png")
    return cut_short("huge.png")  # Decoding it would give another message.


NOISE = np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8)
BAD = {
    "not positive definite at 1 of 16 pixels, first at (1, 2)": lambda: [
        with_pixel([[1, 2], [2, 1]])
    ],
    "not symmetric": lambda: [with_pixel([[1, 0.2], [0.1, 1]])],
    "NaN": lambda: [with_pixel(np.nan)],
    "is not positive at": lambda: [saved(LAYERS - 1.0)],
    "takes no --phase": lambda: [with_pixel(np.eye(2)), *GREYS],
    "no diffusivity for phase 255": lambda: [saved(LAYERS, "a.png"), *GREYS[:2]],
    "no diffusivity for phases 0, 255": lambda: [saved(LAYERS)],
    "no diffusivity for phases 1, 256": lambda: [saved(LAYERS + np.uint16(1), "a.png")],
    "anti-aliased": lambda: [saved(NOISE, "a.png"), *GREYS],
    "not a PNG, TIFF or npy": lambda: [saved(LAYERS, "a.jpg"), *GREYS],
    "transparent": lambda: [saved(np.dstack([LAYERS] * 4), "a.png"), *GREYS],
    "'a.png' is damaged": lambda: [cut_short(saved(NOISE, "a.png"))],
    "'cell.npy' is damaged": lambda: [cut_short(saved(NOISE))],
    "pickled": lambda: [saved(np.array([[{}, {}]]))],
    "real numbers": lambda: [saved(LAYERS + 1j)],
    "not (4, 4, 3, 3)": lambda: [saved(np.ones((4, 4, 3, 3)))],
    "300 × 300 × 300 is past the limit": lambda: [hollow_npy()],
    "5000 × 4000 is past the limit": lambda: [huge_png()],
    "no convergence": lambda: [saved(NOISE + 1.0), "--max-iterations", "2"],
    "factor of 2.55e+22": lambda: [saved(LAYERS + 1e-20)],
    "must be positive": lambda: [saved(LAYERS), "--phase", "0=0"],
    "two diffusivities": lambda: [saved(LAYERS, "a.png"), *GREYS, "--phase", "white=3"],
    "greys from 0 to 255": lambda: [saved(LAYERS, "a.png"), "--phase", "300=1"],
    "needs LABEL=D": lambda: [saved(LAYERS), "--phase", "7"],
    "needs 2 numbers": lambda: [saved(LAYERS), "--pixel-size", "1"],
    "No such file": lambda: ["absent.png"],
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_gets_one_line_with_its_cause(run, cause):
    with pytest.raises(SystemExit) as stop:
        run(*BAD[cause]())
    assert cause in stop.value.code
    assert "\n" not in stop.value.code
