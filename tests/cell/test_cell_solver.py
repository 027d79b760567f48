import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

from martensia.errors import MartensiaError
from martensia.physics.cell import CellProblem, smooth_cell, solve_cell, voronoi_cell

SHAPES = [(16, 32), (15, 22), (6, 7, 9)]


def order(sides, errors):
    return -np.polyfit(np.log(sides), np.log(errors), 1)[0]


@pytest.mark.parametrize("shape", [(12, 7), (32, 16), (9, 1), (2, 2), (5, 6, 7)])
@pytest.mark.parametrize("contrast", [3, 1e4])
def test_a_laminate_gives_both_means_and_does_not_ring(shape, contrast):
    for axis, count in enumerate(shape):
        layers = np.where(np.arange(count) <= count // 3, contrast, 1.0)
        field = layers[np.indices(shape)[axis]]
        solution = solve_cell(field, tolerance=1e-10)
        harmonic, means = 1 / np.mean(1 / layers), np.full(len(shape), layers.mean())
        means[axis] = harmonic
        np.testing.assert_allclose(solution.effective, np.diag(means), rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(field * solution.gradient[axis, axis], harmonic, rtol=1e-7)
        np.testing.assert_allclose(solution.reuss, harmonic * np.eye(len(shape)))
        np.testing.assert_allclose(solution.voigt, layers.mean() * np.eye(len(shape)))


def test_a_laminate_of_full_tensors():
    layers = voronoi_cell((10, 1, 1), 4, grains=30)[:, 0, 0]
    normal, coupling = layers[:, :1, :1], layers[:, :, :1]
    harmonic, mean = 1 / np.mean(1 / normal), np.mean(coupling / normal, axis=0)
    exact = np.mean(layers - coupling * coupling.mT / normal, axis=0) + harmonic * mean * mean.T
    solution = solve_cell(np.broadcast_to(layers[:, None, None], (10, 3, 4, 3, 3)))
    np.testing.assert_allclose(solution.effective, exact, atol=1e-10)
    np.testing.assert_allclose(solution.reuss, np.linalg.inv(np.linalg.inv(layers).mean(axis=0)))


def test_a_checkerboard_converges_from_above_at_the_rate_of_its_corners():
    sides = [32, 64, 128, 256]
    boards = [np.kron([[1, 4], [4, 1]], np.ones((side // 2, side // 2))) for side in sides]
    errors = np.array([solve_cell(board).effective[0, 0] - 2 for board in boards])
    assert 0 < errors[-1] < 2e-3
    # The field goes as r^α at a corner, and the energy's error as h^2α.
    assert order(sides, errors) == pytest.approx(8 / np.pi * np.arctan(1 / 2), abs=0.03)


def test_a_smooth_cell_converges_at_second_order():
    sides = [64, 128, 256, 512]
    solutions = [solve_cell(smooth_cell((side, side), 1)) for side in sides]
    fields = np.array(
        [it.corrector[:, :: n // 64, :: n // 64] for it, n in zip(solutions, sides, strict=True)]
    )
    for values in (fields, np.array([it.effective for it in solutions])):
        changes = [np.linalg.norm(change) for change in np.diff(values, axis=0)]
        assert order(sides[:-1], changes) == pytest.approx(2, abs=0.1)


def test_there_is_no_hourglass_mode():
    problem = CellProblem(np.ones((8, 8)))
    hourglass = (-1.0) ** np.indices((8, 8)).sum(axis=0) / 8
    # One pixel's exact energy for corners of ±1 is 8/3.
    assert problem.effective([hourglass, 0 * hourglass])[0, 0] == pytest.approx(1 + 8 / 3)


@pytest.mark.parametrize("shape", [(13, 18), (2, 3), (5, 4, 6)])
def test_scikit_fem_finds_the_same_solution(shape):
    peer = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "cell_skfem.py"))
    field = voronoi_cell(shape, 2, grains=12)
    field[0] *= 1e3
    corrector, effective = peer["Mesh"](shape).solve(field, peer["direct"])
    solution = solve_cell(field, lengths=[1] * len(shape), tolerance=1e-11)
    np.testing.assert_allclose(solution.corrector, corrector, atol=1e-9)
    np.testing.assert_allclose(solution.effective, effective, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "distance", "tensor"),
    [("smooth", 0.003, (0.9914, -0.0053, 1.0095)), ("voronoi", 0.01, (3.2892, -0.0933, 3.4819))],
)
def test_published_solutions(mirror, name, distance, tensor):
    data = loadmat(mirror / "cell-solutions" / f"{name}.mat")
    solution = solve_cell(np.moveaxis(data["Avals"], -1, 0).reshape(128, 128, 2, 2)[:-1, :-1])
    published = np.reshape([data["chi1_interp"], data["chi2_interp"]], (2, 128, 128))[:, :-1, :-1]
    published = published - published.mean(axis=(1, 2), keepdims=True)
    centres = solution.corrector
    for axis in (1, 2):
        centres = (centres + np.roll(centres, -1, axis)) / 2
    assert np.linalg.norm(centres - published) < distance * np.linalg.norm(published)
    np.testing.assert_allclose(
        solution.effective[np.triu_indices(2)], tensor, atol=1e-3 * tensor[0]
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(4))
def test_bounds_and_symmetries(shape, seed):
    random, axes = np.random.default_rng(seed), tuple(range(len(shape)))
    field = voronoi_cell(shape, seed) * 10 ** random.uniform(0, seed, shape)[..., None, None]
    solution = solve_cell(field, tolerance=1e-9)
    effective, close = solution.effective, {"rtol": 0, "atol": 1e-7 * solution.effective.max()}
    assert np.linalg.eigvalsh([effective - solution.reuss, solution.voigt - effective]).min() > 0

    # Unlike the energy, the mean flux is symmetric only if the equations hold.
    flux = np.einsum("...jk,ik...->...ij", field, solution.gradient).mean(axis=axes)
    np.testing.assert_allclose(flux, effective, **close)
    for factor in (1e-200, 1e200):
        np.testing.assert_allclose(
            solve_cell(factor * field).effective / factor, effective, **close
        )

    shift = tuple(random.integers(1, 5, len(shape)))
    moved = solve_cell(np.roll(field, shift, axes), tolerance=1e-9).corrector
    np.testing.assert_allclose(
        moved, [np.roll(it, shift, axes) for it in solution.corrector], atol=1e-7
    )

    turn = np.eye(len(shape))
    turn[-2:, -2:] = [[0, -1], [1, 0]]
    turned = solve_cell(turn @ np.rot90(field, axes=axes[-2:]) @ turn.T)
    np.testing.assert_allclose(turned.effective, turn @ effective @ turn.T, **close)


def test_concentration_rises_by_its_gradient():
    solution = solve_cell(voronoi_cell((10, 14), 0), lengths=(2, 7))
    rise = np.diff(solution.concentration, axis=2) / 0.5
    np.testing.assert_allclose(
        (rise[:, 1:] + rise[:, :-1]) / 2, solution.gradient[:, 1, :-1, :-1], atol=1e-12
    )


def test_iterations_do_not_grow_with_the_grid():
    coarse, fine = (solve_cell(voronoi_cell((n, n), 0)).iterations for n in (32, 256))
    assert fine <= coarse + 2 <= 20


@pytest.mark.parametrize("inclusion", [1e-4, 1e4])
def test_the_reported_residual_is_true_at_high_contrast(inclusion):
    field = np.where(np.random.default_rng(0).random((48, 45)) < 0.45, inclusion, 1)
    solution = solve_cell(field)
    assert solution.problem.residual(solution.corrector) == pytest.approx(solution.residual, 1e-3)
    exact = solve_cell(field, tolerance=1e-10).effective
    np.testing.assert_allclose(np.diag(solution.effective), np.diag(exact), rtol=1e-8)


def test_a_guess_is_judged_and_finished():
    field = smooth_cell((32, 32), 3)
    cold = solve_cell(field, tolerance=1e-9)
    near, far = 0.999 * cold.corrector, 0.99 * cold.corrector
    problem = cold.problem
    assert problem.residual(far) == pytest.approx(10 * problem.residual(near), rel=1e-3)
    excess = [np.trace(problem.effective(it) - cold.effective) for it in (near, far)]
    assert excess[1] == pytest.approx(100 * excess[0], rel=1e-3)

    warm = solve_cell(field, tolerance=1e-9, guess=near)
    assert 0 < warm.iterations < cold.iterations
    np.testing.assert_allclose(warm.corrector, cold.corrector, atol=1e-9)
    np.testing.assert_array_equal(near, 0.999 * cold.corrector)
    with pytest.raises(MartensiaError, match="must have the shape"):
        solve_cell(field, guess=near[0])


def test_a_negative_minor_is_found_in_3d():
    field = np.broadcast_to(np.eye(3), (3, 3, 3, 3, 3)).copy()
    field[2, 1, 0] = np.diag([1, -1, -1])
    with pytest.raises(MartensiaError, match=r"not positive definite at 1 of 27 .* \(2, 1, 0\)"):
        solve_cell(field)


@pytest.mark.parametrize("shape", [(16, 16), (64, 32), (16, 512), (15, 22), (6, 7, 9)])
def test_the_preconditioner_inverts_a_uniform_medium(shape):
    tensor = voronoi_cell([1] * len(shape), 5)
    field = np.broadcast_to(tensor, shape + tensor.shape[-2:])
    guess = np.random.default_rng(0).standard_normal((len(shape), *shape)) / max(shape)
    solution = solve_cell(field, guess=guess, tolerance=1e-5)
    assert solution.iterations == 1
    np.testing.assert_allclose(solution.corrector, 0, atol=1e-4)
